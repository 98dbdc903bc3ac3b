package harness;

import java.io.File;
import java.io.PrintWriter;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileRecordReader;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import java.util.function.Supplier;

/** For each cut of a file, writes a line: the cut, and the number of records in the splits before and after it. */
final class Splits {
  static void ofSequenceFile(String path, String to) throws Exception {
    atEveryCut(path, to, SequenceFileRecordReader::new);
  }

  static void ofLines(String path, String to) throws Exception {
    atEveryCut(path, to, LineRecordReader::new);
  }

  private static void atEveryCut(String path, String to, Supplier<RecordReader<?, ?>> readers) throws Exception {
    Configuration conf = Main.conf();
    conf.setInt("io.file.buffer.size", 4096);
    TaskAttemptContext context = new TaskAttemptContextImpl(conf, new TaskAttemptID());
    long size = new File(path).length();
    try (PrintWriter out = new PrintWriter(to)) {
      for (long cut = 1; cut < size; cut++) {
        out.print(cut);
        for (long[] range : new long[][] {{0, cut}, {cut, size}}) {
          int records = 0;
          try (RecordReader<?, ?> reader = readers.get()) {
            reader.initialize(new FileSplit(new Path(path), range[0], range[1] - range[0], null), context);
            while (reader.nextKeyValue()) {
              records++;
            }
          }
          out.print("\t" + records);
        }
        out.print("\n");
      }
    }
  }
}
