package dev.keyway.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyway.testing.MariaDb;
import dev.keyway.testing.Postgres;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.mariadb.jdbc.Driver;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Runs Keyway and a rival in turn, as whole processes, checks that their rows agree, and prints
 * medians.
 */
@Command(name = "scripts/benchmark", description = "Times Keyway against its rivals.")
final class Benchmark implements Callable<Integer> {
  private static final Path RESOURCES = Path.of("src/test/resources/dev/keyway/benchmark");

  @Parameters(
      paramLabel = "WORKLOAD",
      description = "Names from workloads.yaml, or all. The default is decode and star.")
  private List<String> names = List.of("decode", "star");

  @Option(names = "--rows", split = ",", description = "Sizes, in place of each workload's own.")
  private List<Long> sizes = List.of();

  @Option(names = "--runs", description = "Timed pairs. The default is 5.")
  private int runs = 5;

  @Option(names = "--seed", description = "The seed of the inputs. The default is 1.")
  private long seed = 1;

  @Option(
      names = "--runner",
      split = ",",
      description =
          "direct, the default, or embedded flink. A rival that needs one gets the first.")
  private List<String> runners = List.of("direct");

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  private boolean help;

  private final Map<String, String> environment = new HashMap<>();
  private final Map<String, Long> madeInputs = new HashMap<>();
  private Path folder;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmark()).execute(args));
  }

  private static Map<?, ?> load(String file) throws IOException {
    return (Map<?, ?>)
        new Load(LoadSettings.builder().setSchema(new CoreSchema()).build())
            .loadFromString(Files.readString(RESOURCES.resolve(file)));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Map<?, ?> all = load("workloads.yaml");
    List<Workload> chosen = new ArrayList<>();
    for (Object name : names.equals(List.of("all")) ? all.keySet() : names) {
      chosen.add(
          new Workload(
              name.toString(),
              (Map<?, ?>) requireNonNull(all.get(name), "the workloads are " + all.keySet())));
    }
    int status = 0;
    folder = Files.createTempDirectory("keyway-benchmark-");
    try {
      FileUtils.copyDirectory(RESOURCES.toFile(), folder.toFile());
      URI server = URI.create(Postgres.newDurableDatabase().url().substring("jdbc:".length()));
      environment.putAll(
          Map.of(
              "PGHOST",
              server.getHost(),
              "PGPORT",
              "" + server.getPort(),
              "PGDATABASE",
              server.getPath().substring(1),
              "PGUSER",
              "postgres",
              "SEED",
              "" + seed));
      System.out.println(
          "| Workload | Runner | Rows | Keyway | Rival | | Ratio |\n|---|---|--:|--:|--:|---|--:|");
      for (long size : sizes.isEmpty() ? List.of(0L) : sizes) {
        for (Workload workload : chosen) {
          try {
            measure(workload, size == 0 ? workload.rows() : size);
          } catch (IllegalStateException failure) {
            System.err.println(workload.name() + ": " + failure.getMessage());
            status = 1;
          }
        }
      }
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
    return status;
  }

  private void measure(Workload workload, long rows) throws IOException, InterruptedException {
    environment.put("ROWS", "" + rows);

    String heap = workload.text("heap", "512m");
    environment.put("KEYWAY_JAVA_OPTS", heap.equals("default") ? "" : "-Xmx" + heap);
    if (workload.text("server", "").equals("mariadb") && !environment.containsKey("MARIADB_URL")) {
      startMariaDb();
    }
    for (String input : workload.inputs()) {
      if (!Objects.equals(madeInputs.put(input, rows), rows)) {
        shell("touch begun\n" + load("inputs.yaml").get(input) + "\nlist_made " + input);
      }
    }
    Files.writeString(folder.resolve("pipeline.yaml"), workload.text("pipeline", ""));
    if (workload.settings().containsKey("prints")) {
      print(workload);
      return;
    }
    double[][] seconds = time(workload);
    double[] rival = seconds[runners.size()];
    for (int side = 0; side < runners.size(); side++) {
      double[] own = seconds[side];
      System.out.printf(
          Locale.ROOT,
          "| %s | %s | %,d | %.2f s | %.2f s | %s | %.2f |%n",
          workload.name(),
          runners.get(side),
          rows,
          median(own),
          median(rival),
          workload.text("against", "DuckDB"),
          median(IntStream.range(0, runs).mapToDouble(run -> own[run] / rival[run]).toArray()));
    }
  }

  private void print(Workload workload) throws IOException, InterruptedException {
    shell(workload.text("start", ""));
    try {
      System.out.print("\n" + workload.name() + ":\n" + shell(workload.text("prints", "")));
    } finally {
      shell(workload.text("stop", ""));
    }
  }

  /** The seconds of each run, for each runner and then for the rival. */
  private double[][] time(Workload workload) throws IOException, InterruptedException {
    double[][] seconds = new double[runners.size() + 1][runs];
    Set<String> digests = new HashSet<>();
    shell(workload.text("start", ""));
    try {
      for (int run = 0; run < runs; run++) {
        for (int side = 0; side < seconds.length; side++) {
          boolean isRival = side == runners.size();
          environment.put("RUNNER", runners.get(isRival ? 0 : side));
          shell("rm -f out.*\n" + workload.text("reset", "") + "\nsync");
          shell("warm " + String.join(" ", workload.inputs()));
          long start = System.nanoTime();
          shell(
              isRival ? workload.text("rival", "") : workload.text("keyway", "run pipeline.yaml"));
          seconds[side][run] = (System.nanoTime() - start) / 1e9;
          if (run == 0) {
            digests.add(shell(workload.text("digest", "digest \"texts('out.csv')\"")));
          }
        }
        if (digests.size() > 1) {
          throw new IllegalStateException("the rows differ: " + digests);
        }
      }
    } finally {
      shell(workload.text("stop", ""));
    }
    return seconds;
  }

  private void startMariaDb() {
    String url = MariaDb.newDatabase().url();
    URI server = URI.create(url.substring("jdbc:".length()));
    URI driver =
        URI.create(Driver.class.getProtectionDomain().getCodeSource().getLocation().toString());
    environment.put("MARIADB_URL", url);
    environment.put("MARIADB_PORT", "" + server.getPort());
    environment.put("MARIADB_DATABASE", server.getPath().substring(1));
    environment.put("MARIADB_DRIVERS", Path.of(driver).getParent().toString());
  }

  private static double median(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
  }

  /** Runs a script in the data folder, and returns what it printed. */
  private String shell(String script) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-c", "source tools.sh\n" + script)
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException("failed: " + script + "\n" + output);
    }
    return output;
  }
}
