package harness;

import java.util.Arrays;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.partition.InputSampler;
import org.apache.hadoop.mapreduce.lib.partition.TotalOrderPartitioner;

/** Hadoop's samplers and its TotalOrderPartitioner. */
final class Partitions {
  private static Job job(String data, String list, int partitions) throws Exception {
    Job job = Job.getInstance(Main.conf());
    try (SequenceFile.Reader in = Files.reader(data)) {
      job.setMapOutputKeyClass(in.getKeyClass());
    }
    job.setNumReduceTasks(partitions);
    job.setInputFormatClass(SequenceFileInputFormat.class);
    FileInputFormat.addInputPath(job, new Path(data));
    TotalOrderPartitioner.setPartitionFile(job.getConfiguration(), new Path(list));
    return job;
  }

  /** The amount is the number of samples for "split", and the frequency for "interval". */
  static void sample(String data, String list, String method, double amount, int partitions) throws Exception {
    InputSampler.writePartitionFile(job(data, list, partitions),
        method.equals("split") ? new InputSampler.SplitSampler<>((int) amount) : new InputSampler.IntervalSampler<>(amount));
  }

  /** Returns the number of records in each partition, as "[1, 2]". */
  static String count(String data, String list, int partitions) throws Exception {
    TotalOrderPartitioner<WritableComparable<?>, Writable> partitioner = new TotalOrderPartitioner<>();
    partitioner.setConf(job(data, list, partitions).getConfiguration());
    long[] counts = new long[partitions];
    try (SequenceFile.Reader in = Files.reader(data)) {
      WritableComparable<?> key = (WritableComparable<?>) Files.create(in.getKeyClass());
      while (in.next(key)) {
        counts[partitioner.getPartition(key, null, partitions)]++;
      }
    }
    return Arrays.toString(counts);
  }
}
