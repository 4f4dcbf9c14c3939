package dev.keyway.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.keyway.testing.Ports;
import dev.keyway.testing.Sandbox.Outcome;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Assumptions;

/** A cluster that {@code scripts/flink-cluster} runs in a folder, on free ports. */
final class TestCluster {
  private static final String SCRIPT = Path.of("scripts/flink-cluster").toAbsolutePath().toString();

  final Path folder;
  final int port = Ports.free();
  private final Map<String, String> environment = new HashMap<>();

  /** Skips the tests if there is no Flink distribution, unless CI is true. */
  TestCluster(Path folder, Map<String, String> variables) throws Exception {
    this.folder = folder;
    environment.putAll(variables);
    environment.putAll(
        Map.of(
            "KEYWAY_FLINK_DIR", folder.toString(),
            "KEYWAY_FLINK_PORT", String.valueOf(port),
            "KEYWAY_FLINK_RPC_PORT", String.valueOf(Ports.free()),
            "KEYWAY_FLINK_HEAP_MB", "256",
            "JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"));
    Outcome home = script("home");
    if (home.status() != 0 && !"true".equals(System.getenv("CI"))) {
      System.err.print("Skipping the cluster's tests: " + home.err());
      Assumptions.abort(home.err());
    }
    home.succeeded();
  }

  /**
   * Starts each process in a mount namespace, with its own empty copy of a folder and of Flink's.
   */
  void giveEachProcessItsOwn(Path hidden) throws IOException {
    Path java = Files.createDirectories(folder.resolve("jdk/bin")).resolve("java");
    Files.writeString(
        java,
        """
    #!/bin/sh
    exec unshare --map-root-user --mount sh -c \\
      'mount -t tmpfs none "%s" && mount -t tmpfs none "%s" && exec "%s/bin/java" "-Djava.io.tmpdir=%2$s" "$@"' sh "$@"
    """
            .formatted(hidden, folder.resolve("tmp"), System.getProperty("java.home")));
    assertThat(java.toFile().setExecutable(true), is(true));
    environment.put("JAVA_HOME", folder.resolve("jdk").toString());
  }

  /** Kills a TaskManager, and starts another once the JobManager has noticed. */
  void killAndReplace(long taskManager) throws Exception {
    ProcessHandle.of(taskManager).orElseThrow().destroyForcibly();
    Launch.until(() -> json("/overview").get("taskmanagers").asInt() == 1);
    script("start").succeeded();
  }

  /** All that the processes have logged and printed. */
  String logs() throws IOException {
    StringBuilder all = new StringBuilder();
    for (File log : FileUtils.listFiles(folder.toFile(), new String[] {"log", "out"}, false)) {
      all.append(Files.readString(log.toPath()));
    }
    return all.toString();
  }

  Outcome script(String action) throws Exception {
    return new Launch(folder, environment, List.of(SCRIPT, action)).outcome();
  }

  /** The words that start {@code flink run} with the job jar. */
  List<String> flinkRun() {
    return List.of(
        "env",
        "KEYWAY_FLINK_DIR=" + folder,
        SCRIPT,
        "flink",
        "run",
        Path.of("target/home/keyway-job.jar").toAbsolutePath().toString());
  }

  String master() {
    return "--flink-master=127.0.0.1:" + port;
  }

  long pid(String process) throws IOException {
    return Long.parseLong(Files.readString(folder.resolve(process + ".pid")).strip());
  }

  String page(String path) throws IOException {
    try (InputStream in = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  JsonNode json(String path) throws IOException {
    return new ObjectMapper().readTree(page(path));
  }

  /** The jobs, in the order in which they were submitted. */
  private List<JsonNode> jobs() throws IOException {
    List<JsonNode> jobs = new ArrayList<>();
    json("/jobs/overview").get("jobs").forEach(jobs::add);
    jobs.sort(Comparator.comparingLong(job -> job.get("start-time").asLong()));
    return jobs;
  }

  List<String> states() throws IOException {
    return jobs().stream().map(job -> job.get("state").asText()).toList();
  }

  /** The REST path of the job that was submitted last. */
  String lastJob() throws IOException {
    List<JsonNode> jobs = jobs();
    return "/jobs/" + jobs.get(jobs.size() - 1).get("jid").asText();
  }

  String lastState() throws IOException {
    return json(lastJob() + "/status").get("status").asText();
  }
}
