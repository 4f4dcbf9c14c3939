package dev.keyway.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Embedded Flink as a user of the Java API starts it: Beam's defaults, but on loopback only. */
public final class LoopbackFlink {
  private LoopbackFlink() {}

  /** Writes Flink's settings to a folder, and returns options that use them. */
  public static PipelineOptions options(Path folder) throws IOException {
    return PipelineOptionsFactory.fromArgs(arguments(folder).toArray(String[]::new)).create();
  }

  /** The same, as a program's arguments. */
  public static List<String> arguments(Path folder) throws IOException {
    Files.write(
        folder.resolve("flink-conf.yaml"),
        List.of(
            "rest.address: 127.0.0.1",
            "rest.bind-address: 127.0.0.1",
            "jobmanager.bind-host: 127.0.0.1",
            "taskmanager.bind-host: 127.0.0.1",
            "taskmanager.host: 127.0.0.1"));
    return List.of(
        "--runner=FlinkRunner",
        "--flinkMaster=[local]",
        "--parallelism=2",
        "--flinkConfDir=" + folder);
  }
}
