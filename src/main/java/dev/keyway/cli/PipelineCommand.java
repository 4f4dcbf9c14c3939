package dev.keyway.cli;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Arguments;
import dev.keyway.run.runner.RunOptions;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** What the commands that take a pipeline file have in common. */
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
abstract class PipelineCommand implements Callable<Integer> {
  @ParentCommand Keyway keyway;
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "The pipeline file.")
  Path file;

  @Option(names = "-p", paramLabel = "NAME=VALUE", description = "Sets a parameter.")
  private List<String> parameters = new ArrayList<>();

  @Option(
      names = "--params",
      paramLabel = "FILE.yaml",
      description = "Sets parameters from a file; -p wins.")
  private List<Path> parameterFiles = new ArrayList<>();

  @Option(
      names = "--runner",
      paramLabel = "NAME",
      description =
          "The Beam runner: direct (the default), flink, or one whose jars you have added.")
  private @Nullable String runner;

  @Option(
      names = "--flink-master",
      paramLabel = "HOST:PORT",
      description = "A Flink cluster's REST address.")
  private @Nullable String flinkMaster;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "How many tasks run at once. The default is one a core, or a cluster's slots.")
  private @Nullable Integer parallelism;

  @Option(
      names = "--temp-dir",
      paramLabel = "DIR",
      description =
          "Where rows are staged: a folder, or a URL such as s3://bucket/tmp. A cluster's workers must reach it.")
  private @Nullable String tempDir;

  @Option(names = "--refresh", description = "Rebuilds reference caches, whatever their age.")
  private boolean refresh;

  @Option(names = "--beam", paramLabel = "NAME=VALUE", description = "Sets any other Beam option.")
  private List<String> beamOptions = new ArrayList<>();

  Arguments arguments() {
    Arguments arguments = Arguments.NONE;
    for (Path parameterFile : parameterFiles) {
      arguments = arguments.withFile(parameterFile);
    }
    for (Map.Entry<String, String> parameter : Refusals.pairs("-p", parameters).entrySet()) {
      arguments = arguments.with(parameter.getKey(), parameter.getValue());
    }
    return arguments;
  }

  /** The files that the command names. */
  List<Path> inputFiles() {
    return Stream.concat(Stream.of(file), parameterFiles.stream()).toList();
  }

  RunOptions options() {
    Map<String, String> beam = Refusals.pairs("--beam", beamOptions);
    String chosen =
        Objects.requireNonNullElse(runner, flinkMaster == null ? keyway.defaultRunner() : "flink");
    if (chosen.equals("direct")) {
      chosen = beam.getOrDefault("runner", chosen);
    }
    if (flinkMaster != null && !chosen.equals("flink")) {
      throw KeywayException.invalid("--flink-master needs --runner flink");
    }
    if (parallelism != null && parallelism < 1) {
      throw KeywayException.invalid("--parallelism is " + parallelism + "; it must be at least 1");
    }
    String temp =
        Storage.checked(
            tempDir != null
                ? tempDir
                : beam.getOrDefault("tempLocation", System.getProperty("java.io.tmpdir")));
    return new RunOptions(chosen, flinkMaster, parallelism, beam, temp, refresh);
  }

  PrintWriter out() {
    return spec.commandLine().getOut();
  }
}
