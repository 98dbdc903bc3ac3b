package org.apache.hadoop.io.compress;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Stands in for Hadoop's class of this name, which needs a native library that Maven lacks. The
 * frames come from the same reference library, through zstd-jni; the SequenceFile code is Hadoop's.
 */
public class ZStandardCodec implements CompressionCodec {
  @Override
  public CompressionOutputStream createOutputStream(OutputStream sink) {
    return new CompressionOutputStream(sink) {
      private ZstdOutputStream frame;
      private boolean finished;

      private ZstdOutputStream frame() throws IOException {
        if (frame == null) {
          frame = new ZstdOutputStream(new java.io.FilterOutputStream(out) {
            @Override
            public void close() {}
          }, 3);
        }
        return frame;
      }

      @Override
      public void write(int b) throws IOException {
        frame().write(b);
      }

      @Override
      public void write(byte[] b, int off, int len) throws IOException {
        frame().write(b, off, len);
      }

      @Override
      public void finish() throws IOException {
        if (!finished) {
          frame().close();
        }
        finished = true;
      }

      @Override
      public void resetState() {
        frame = null;
        finished = false;
      }
    };
  }

  @Override
  public CompressionInputStream createInputStream(InputStream source) throws IOException {
    return new CompressionInputStream(source) {
      private ZstdInputStream frames = new ZstdInputStream(in);

      @Override
      public int read() throws IOException {
        return frames.read();
      }

      @Override
      public int read(byte[] b, int off, int len) throws IOException {
        return frames.read(b, off, len);
      }

      @Override
      public void resetState() throws IOException {
        frames = new ZstdInputStream(in);
      }
    };
  }

  @Override
  public CompressionOutputStream createOutputStream(OutputStream out, Compressor unused) {
    return createOutputStream(out);
  }

  @Override
  public CompressionInputStream createInputStream(InputStream in, Decompressor unused) throws IOException {
    return createInputStream(in);
  }

  @Override
  public Class<? extends Compressor> getCompressorType() {
    return null;
  }

  @Override
  public Compressor createCompressor() {
    return null;
  }

  @Override
  public Class<? extends Decompressor> getDecompressorType() {
    return null;
  }

  @Override
  public Decompressor createDecompressor() {
    return null;
  }

  @Override
  public String getDefaultExtension() {
    return ".zst";
  }
}
