package dev.keyway.io.s3;

import java.util.List;
import org.apache.beam.sdk.io.FileSystem;
import org.apache.beam.sdk.io.FileSystemRegistrar;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Offers {@code s3://} to Beam, if AWS's SDK is there. It gives way to Beam's own module for AWS,
 * since Beam refuses two file systems for one scheme.
 */
public final class S3Registrar implements FileSystemRegistrar {
  private static final boolean IS_NEEDED =
      has("software/amazon/awssdk/services/s3/S3Client.class")
          && !has("org/apache/beam/sdk/io/aws2/s3/S3FileSystemRegistrar.class");

  private static boolean has(String resource) {
    return S3Registrar.class.getResource("/" + resource) != null;
  }

  @Override
  public Iterable<FileSystem<?>> fromOptions(PipelineOptions options) {
    return IS_NEEDED ? List.of(new S3FileSystem()) : List.of();
  }
}
