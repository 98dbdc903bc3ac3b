package harness;

import com.example.Employee;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.io.*;
import org.apache.hadoop.record.Buffer;
import org.apache.hadoop.typedbytes.TypedBytesWritable;

/** Values of every class that seqtool knows. */
@SuppressWarnings({"deprecation", "rawtypes", "unchecked"})
final class TypeFixtures {
  private static final List<String> STRINGS =
      List.of("", "\0", "a", "a\0", "a\0b", "ab", "b", "é", "数据", "\uffff", "😀", "tab\there", "two\nlines", "x".repeat(200));

  /** Writes a line for each key: class, wire bytes, hashCode and toString in hex. A class's keys are in sort order. */
  static void writeKeys(String path) throws Exception {
    Random random = new Random(1);
    List<Long> longs = new ArrayList<>(List.of(0L, 1L, -1L, 127L, 128L, -112L, -113L, 255L, 256L, -257L, 32767L, -32768L,
        (long) Integer.MAX_VALUE, (long) Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE));
    for (int shift = 0; shift < 64; shift += 7) {
      longs.add(random.nextLong() >> shift);
    }
    List<Double> doubles = List.of(0.0, -0.0, 1.0, -1.5, 0.1, 0.001, 1e-4, 9999999.0, 1e7, 123456.75, -2.5e10, Double.MIN_VALUE,
        (double) Float.MIN_VALUE * 3, Double.MAX_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    List<byte[]> arrays = Stream.concat(STRINGS.stream().map(s -> s.getBytes(StandardCharsets.UTF_8)),
        Stream.of(new byte[] {-1}, new byte[] {-128, 0, 127})).toList();
    try (PrintWriter out = new PrintWriter(path)) {
      keys(out, longs, v -> new ByteWritable(v.byteValue()));
      keys(out, longs, v -> new ShortWritable(v.shortValue()));
      keys(out, longs, v -> new IntWritable(v.intValue()));
      keys(out, longs, v -> new VIntWritable(v.intValue()));
      keys(out, longs, LongWritable::new);
      keys(out, longs, VLongWritable::new);
      keys(out, doubles, DoubleWritable::new);
      keys(out, List.of(0f, -0f, 1f, -1.5f, 0.1f, 1e-4f, 9999999f, 1e7f, Float.MIN_VALUE, Float.MAX_VALUE, Float.NaN,
          Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY), FloatWritable::new);
      keys(out, List.of(true, false), BooleanWritable::new);
      keys(out, List.of(0), v -> NullWritable.get());
      keys(out, STRINGS, Text::new);
      keys(out, STRINGS, UTF8::new);
      keys(out, STRINGS, MD5Hash::digest);
      keys(out, arrays, BytesWritable::new);
      keys(out, arrays, ImmutableBytesWritable::new);
    }
  }

  private static <T> void keys(PrintWriter out, List<T> values, Function<T, WritableComparable> make) throws Exception {
    List<WritableComparable> keys = new ArrayList<>(values.stream().map(make).toList());
    keys.sort(WritableComparable::compareTo);
    String last = null;
    for (WritableComparable key : keys) {
      String wire = Files.hex(key);
      if (!wire.equals(last)) {
        out.print(key.getClass().getName() + "\t" + wire + "\t" + key.hashCode() + "\t"
            + HexFormat.of().formatHex(key.toString().getBytes(StandardCharsets.UTF_8)) + "\n");
      }
      last = wire;
    }
  }

  static void writeContainers(String dir) throws Exception {
    MapWritable one = new MapWritable(), mixed = new MapWritable(), custom = new MapWritable();
    one.put(new Text("a"), new IntWritable(1));
    mixed.put(new IntWritable(1), new DoubleWritable(0.5));
    mixed.put(new IntWritable(2), new ShortWritable((short) -7));
    mixed.put(new IntWritable(3), one);
    mixed.put(new IntWritable(4), NullWritable.get());
    custom.put(new Text("e"), Employee.parse("1,a,b,2,c,3,4,5"));
    values(dir + "/map.seq", new MapWritable(), one, mixed, custom);

    SortedMapWritable<Text> sorted = new SortedMapWritable<>();
    sorted.put(new Text("b"), new BytesWritable(new byte[] {1, -1}));
    sorted.put(new Text("a"), new VLongWritable(-300));
    values(dir + "/sortedmap.seq", sorted);

    values(dir + "/array.seq", Stream.of(new int[] {1, -2}, new long[0], new char[] {'a', '\uffff'}, new boolean[] {true},
        new double[] {Double.NaN}, new byte[] {-1}, new short[] {300}, new float[] {1.5f})
        .map(ArrayPrimitiveWritable::new).toArray(Writable[]::new));

    values(dir + "/typedbytes.seq", Stream.of((byte) 1, true, 2, 3L, 1.5f, 2.5, "é", new Buffer(new byte[] {1, -1}),
        new ArrayList<>(List.of(1, "a")), new java.util.LinkedList<>(List.of(2L)), Map.of("k", 1)).map(v -> {
          TypedBytesWritable w = new TypedBytesWritable();
          w.setValue(v);
          return w;
        }).toArray(Writable[]::new));

    values(dir + "/employee.seq", Employee.parse("7001,été😀,CLERK,7000,1981/2/17,800,0,20"),
        Employee.parse("7002,n\0l,经理,-1,1982/1/1,2450,300,10"));
    for (String name : List.of("map", "typedbytes", "employee")) {
      Files.dump(dir + "/" + name + ".seq", dir + "/" + name + ".txt", false);
    }
  }

  private static void values(String path, Writable... values) throws Exception {
    try (SequenceFile.Writer out = Files.writer(Main.conf(), path, "none", null, IntWritable.class, values[0].getClass())) {
      for (int i = 0; i < values.length; i++) {
        out.append(new IntWritable(i), values[i]);
      }
    }
  }
}
