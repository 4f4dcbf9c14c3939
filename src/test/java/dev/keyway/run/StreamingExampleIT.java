package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Ports;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code pipelines/beam-streaming} between a Kafka broker and PostgreSQL, on a cluster. */
class StreamingExampleIT {
  private static final String BROKER = Path.of("scripts/kafka-broker").toAbsolutePath().toString();
  private static final int FIRST = 100;
  private static final int SALES = 10_000;

  @TempDir Path folder;
  private final int brokerPort = Ports.free();
  private final int controllerPort = Ports.free();
  private TestCluster cluster;
  private Launch client;

  @BeforeEach
  void startServers() throws Exception {
    cluster =
        new TestCluster(Files.createDirectory(folder.resolve("flink")), FaultFixture.ENVIRONMENT);
    cluster.script("start").succeeded();
    broker("start");
  }

  @AfterEach
  void stopServers() throws Exception {
    if (client != null) {
      client.kill();
    }
    if (cluster != null) {
      cluster.script("stop").succeeded();
    }
    broker("stop");
  }

  private void broker(String arguments) throws Exception {
    Map<String, String> environment =
        Map.of(
            "KEYWAY_KAFKA_DIR", folder.resolve("kafka").toString(),
            "KEYWAY_KAFKA_PORT", String.valueOf(brokerPort),
            "KEYWAY_KAFKA_CONTROLLER_PORT", String.valueOf(controllerPort));
    new Launch(folder, environment, List.of("bash", "-c", "\"$0\" " + arguments, BROKER))
        .outcome()
        .succeeded();
  }

  private void send(String events) throws Exception {
    Files.writeString(folder.resolve("events"), events);
    broker("send sales <events");
  }

  /** Every other sale names one of 250 customers that the dimension lacks. */
  private static String customer(int sale) {
    return sale % 2 == 0 ? "Harbour Books" : "Shop " + sale % 500;
  }

  private static String sales(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            sale ->
                "{\"sale_no\": %s, \"customer_name\": \"%s\", \"amount\": 1}\n"
                    .formatted(sale, customer(sale)))
        .collect(Collectors.joining());
  }

  private int checkpoints(String state) throws Exception {
    return cluster.json(cluster.lastJob() + "/checkpoints").at("/counts/" + state).asInt();
  }

  private static int facts(ScratchDatabase db) {
    return Integer.parseInt(db.rows("SELECT COUNT(*) FROM fact_sale").get(0));
  }

  @Test
  void aKilledTaskManagerLeavesEveryEventAndEveryMemberOnce() throws Exception {
    ExampleProject project = new ExampleProject("beam-streaming", folder.resolve("project"));
    ScratchDatabase db = Postgres.newDatabase().run(project.read("setup.sql"));
    int half = FIRST + SALES / 2;
    send(project.read("sales.jsonl") + sales(FIRST, half));
    client =
        project.start(
            "example.StreamSales",
            List.of(
                "--runner=FlinkRunner",
                "--flinkMaster=127.0.0.1:" + cluster.port,
                "--parallelism=2",
                "--checkpointingInterval=1000",
                "--brokers=127.0.0.1:" + brokerPort,
                "--url=" + db.url(),
                "--user=postgres",
                "--waitSeconds=15"));

    // Once a checkpoint is past the first events, those that wait are in its state alone.
    client.await(() -> facts(db) >= SALES / 4);
    int completed = checkpoints("completed");
    client.await(() -> checkpoints("completed") >= completed + 2);
    send(sales(half, FIRST + SALES));
    cluster.killAndReplace(cluster.pid("taskmanager-1"));
    client.await(() -> facts(db) == SALES + 6);

    assertThat(checkpoints("restored"), greaterThan(0));
    String joined =
        "SELECT sale_no, customer_name FROM fact_sale JOIN dim_customer USING (customer_key)";
    assertThat(
        db.rows(joined + " WHERE sale_no >= " + FIRST + " ORDER BY 1"),
        is(
            IntStream.range(FIRST, FIRST + SALES)
                .mapToObj(sale -> sale + "," + customer(sale))
                .toList()));
    assertThat(
        db.rows(joined + " WHERE sale_no < " + FIRST),
        containsInAnyOrder(
            "1,Harbour Books",
            "2,Café Zoë",
            "3,Fjällräv & Söner",
            "4,青空商店",
            "5,null",
            "6,Fjällräv & Söner"));
    assertThat(
        db.rows(
            "SELECT COUNT(*), COUNT(DISTINCT customer_name) FROM dim_customer WHERE is_inferred"),
        is(List.of("252,252")));
  }
}
