package dev.keyway.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.testing.Ports;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.Sandbox.Outcome;
import dev.keyway.testing.ScratchDatabase;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs on a standalone Flink whose JobManager and two TaskManagers are processes of their own. */
class ClusterIT extends FaultFixture {
  private static final String COPY =
      "steps:\n  - read: {file: in/rows.csv}\n  - write: {file: out/rows.csv}\n";

  private static TestCluster cluster;

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws Exception {
    cluster = new TestCluster(folder, ENVIRONMENT);
    cluster.script("start").succeeded();
  }

  @AfterAll
  static void stopCluster() throws Exception {
    if (cluster != null) {
      cluster.script("stop").succeeded();
    }
  }

  @Test
  void thePasswordIsNeitherSentNorShownNorLogged() throws Exception {
    StringBuilder seen = new StringBuilder();
    try (Relay relay = new Relay(cluster.port)) {
      seen.append(start("--flink-master", relay.address(), "--debug").outcome().succeeded());
      String sent = relay.sent();
      assertThat("the job graph is readable", sent.contains("${env.DW_PASSWORD}"), is(true));
      seen.append(sent);
    }
    assertLoadedFrom(0);
    String job = cluster.lastJob();
    assertThat(
        cluster.json(job + "/config").at("/execution-config/job-parallelism").asInt(), is(2));
    for (String page :
        List.of(
            job,
            job + "/config",
            job + "/plan",
            job + "/exceptions",
            job + "/accumulators",
            job + "/jobmanager/config",
            "/jobmanager/config",
            "/jobmanager/environment",
            "/taskmanagers")) {
      seen.append(cluster.page(page));
    }
    seen.append(cluster.logs());
    assertThat(seen.indexOf(PASSWORD), is(-1));
    // The workers close their idle connections once the job has gone. The fixture keeps one.
    Launch.until(
        () ->
            db.rows("SELECT pid FROM pg_stat_activity WHERE datname = current_database()").size()
                == 2);
  }

  @Test
  void aKilledTaskManagersWorkIsDoneAgain() throws Exception {
    int jobsBefore = cluster.states().size();
    Launch launch =
        startUntil(Gate.READING, cluster.master(), "--beam", "executionRetryDelay=3000");
    launch.await(() -> stagingWorker().isPresent());
    cluster.killAndReplace(stagingWorker().orElseThrow());
    openGates();
    assertThat(launch.outcome().succeeded().out(), containsString("30,000"));
    assertLoadedFrom(0);
    assertThat(cluster.states().stream().skip(jobsBefore).toList(), contains("FAILED", "FINISHED"));
  }

  /** The TaskManager that has staged some rows, and has their file open. */
  private static Optional<Long> stagingWorker() throws IOException {
    for (long pid : List.of(cluster.pid("taskmanager-1"), cluster.pid("taskmanager-2"))) {
      for (File open : new File("/proc/" + pid + "/fd").listFiles()) {
        if (open.getCanonicalFile().getName().startsWith("part-")) {
          return Optional.of(pid);
        }
      }
    }
    return Optional.empty();
  }

  @Test
  void theNextRunDropsTheStagingTablesOfAKilledOne() throws Exception {
    box.write(
        "pipeline.yaml",
        PIPELINE.formatted(db.url()).replace("table: fact,", "table: fact, staging_table: true,"));
    String staging =
        "SELECT relname FROM pg_class WHERE relkind = 'r' AND relname LIKE 'keyway_stage%'";
    startUntil(Gate.LOADING, cluster.master()).kill();
    openGates();
    Launch.until(
        () ->
            db.rows(
                    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'Keyway'")
                .isEmpty());
    assertThat(db.rows(staging).size(), is(2));
    assertThat(db.rows("SELECT * FROM fact"), is(List.of("0,1")));
    try (Relay relay = new Relay(cluster.port)) {
      assertThat(
          start("--flink-master", relay.address()).outcome().succeeded().out(),
          containsString("30,000 staged by workers"));
      assertThat(relay.sent().indexOf(PASSWORD), is(-1));
    }
    assertLoadedFrom(0);
    assertThat(db.rows(staging), is(List.of()));
  }

  @Test
  void controlCCancelsTheJob() throws Exception {
    Launch launch = startUntil(Gate.READING, cluster.master());
    launch.pressControlC();
    assertThat(launch.outcome().failedWith(1), is("the run was interrupted"));
    Launch.until(() -> cluster.lastState().equals("CANCELED") && waiters() == 0);
    assertUntouched();
  }

  @Test
  void aJobEndsWhenItsLauncherHasDied() throws Exception {
    box.write("flink/config.yaml", "client.heartbeat.timeout: 15 s\n");
    startUntil(Gate.READING, cluster.master(), "--beam", "flinkConfDir=flink").kill();
    Launch.until(() -> cluster.lastState().equals("FAILED") && waiters() == 0);
    assertThat(
        cluster.page(cluster.lastJob() + "/exceptions"),
        containsString("no sign of the launcher for 15 s"));
    assertThat(db.rows("SELECT * FROM fact"), is(List.of("0,1")));
  }

  @Test
  void flinkRunTakesTheJobJarAndFailsTruthfully() throws Exception {
    box.write(
        "pipeline.yaml", PIPELINE.formatted(db.url()).replace("missing: insert", "missing: fail"));
    Outcome failed = launch(cluster.flinkRun()).outcome();
    assertThat(
        failed.failedWith(1),
        allOf(containsString("\"c50\""), containsString("keyway ended with exit status 1")));
    assertUntouched();

    box.write(
        "pipeline.yaml",
        PIPELINE
            .formatted(db.url())
            .replace("missing: insert", "missing: insert, strategy: cogroup"));
    launch(cluster.flinkRun()).outcome().succeeded();
    assertThat(cluster.lastState(), is("FINISHED"));
    assertLoadedFrom(0);
  }

  @Test
  void aUsersDriverReachesTheWorkers() throws Exception {
    String type = RenamedDriver.class.getName();
    String resource = type.replace('.', '/') + ".class";
    Path drivers = Files.createDirectory(box.path("drivers"));
    try (ZipOutputStream jar =
            new ZipOutputStream(Files.newOutputStream(drivers.resolve("renamed.jar")));
        InputStream code = ClassLoader.getSystemResourceAsStream(resource)) {
      jar.putNextEntry(new ZipEntry(resource));
      code.transferTo(jar);
      jar.putNextEntry(new ZipEntry("META-INF/services/java.sql.Driver"));
      jar.write(type.getBytes(UTF_8));
    }
    box.write(
        "pipeline.yaml",
        """
        connections:
          dw: {url: "%s"}
        steps:
          - read: {connection: dw, table: fact}
          - write: {file: out/fact.csv}
        """
            .formatted(db.url().replace("jdbc:postgresql:", "jdbc:renamed:")));
    launch(List.of("env", "KEYWAY_DRIVERS=" + drivers, "bash", Launch.KEYWAY), cluster.master())
        .outcome()
        .succeeded();
    assertThat(box.rows("out/fact.csv"), is(List.of("0,1")));
  }

  @Test
  void connectionsThatWorkersCannotMakeAreRefused() throws Exception {
    String read =
        "steps:\n  - read: {connection: dw, query: SELECT 1 AS n}\n  - show: 1\nconnections:\n  dw:\n";
    box.write("pipeline.yaml", read + "    url: jdbc:h2:./warehouse\n");
    assertThat(
        start(cluster.master()).outcome().failedWith(2),
        is(
            "connection \"dw\" is an embedded database, which a cluster's workers cannot share; use a database server, or run without the cluster"));
    box.write(
        "pipeline.yaml", read + "    url: " + db.url() + "\n    password: " + PASSWORD + "\n");
    assertThat(
        start(cluster.master()).outcome().failedWith(2),
        is(
            "connection \"dw\" has its password written out, which would put it in the cluster's job graph; write it as ${env.NAME}, and set NAME here and on each TaskManager"));
  }

  @Test
  void pathsThatWorkersDoNotShareAreRefused() throws Exception {
    box.write("pipeline.yaml", COPY).write("in/rows.csv", "n\n1\n");
    assertThat(
        startWithOwnDisk("staging", "true", cluster.master()).outcome().failedWith(2),
        startsWith("a worker cannot use the staging folder staging/"));
    assertThat(
        startWithOwnDisk("in", "printf 'n\\n22\\n' >in/rows.csv", cluster.master())
            .outcome()
            .failedWith(2),
        containsString("a worker sees another version of in/rows.csv"));
    assertUntouched();
  }

  @Test
  void aMasterThatIsDownOrTooSmallIsReportedAtOnce() throws Exception {
    String down = "127.0.0.1:" + Ports.free();
    assertThat(
        start("--flink-master", down).outcome().failedWith(1),
        is(
            "cannot reach the Flink cluster at "
                + down
                + ": Connection refused. Check that it is up, and that this is its REST address"));
    assertThat(
        start(cluster.master(), "--parallelism", "3").outcome().failedWith(2),
        is(
            "the parallelism is 3, but the Flink cluster at 127.0.0.1:"
                + cluster.port
                + " has slots for only 2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"late-arriving-members", "insert-or-update", "range-lookup"})
  void anExampleGivesWhatItGivesOnOneMachine(String name) throws Exception {
    Sandbox local = new Sandbox(box.path("local"));
    ScratchDatabase localDb = Postgres.newDatabase();
    for (Path copy : List.of(folder, local.path(""))) {
      FileUtils.copyDirectory(
          new File("pipelines", name), copy.toFile(), file -> !file.getName().equals("work"));
    }
    local.keyway("run", "pipeline.yaml", "-p", "url=" + localDb.url()).succeeded();
    start(cluster.master(), "-p", "url=" + db.url()).outcome().succeeded();
    for (String expected : list("expected")) {
      String query = "SELECT t FROM " + expected.replace(".csv", "") + " t ORDER BY 1";
      if (Files.exists(local.path("work/" + expected))) {
        assertThat(box.rows("work/" + expected), is(box.rows("expected/" + expected)));
      } else {
        assertThat(db.rows(query), is(localDb.rows(query)));
      }
    }
  }
}
