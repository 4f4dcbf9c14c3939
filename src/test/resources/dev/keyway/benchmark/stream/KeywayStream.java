import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.transforms.JdbcConnection;
import dev.keyway.transforms.Lookup;
import dev.keyway.transforms.Missing;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.JsonToRow;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.values.Row;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.joda.time.Duration;

/**
 * Looks up Kafka's events in the table {@code client}, on embedded Flink. It needs KafkaIO, so
 * inputs.yaml compiles it against the jars of pipelines/beam-streaming.
 *
 * <p>{@code race} writes the topic's ROWS events to out.csv. {@code steady} sends ROWS events
 * itself, 1,000 a second, and prints their latency and the heap.
 */
public final class KeywayStream {
  private static final String BROKERS = System.getenv("BROKERS");
  private static final int ROWS = Integer.parseInt(System.getenv("ROWS"));
  private static final Schema EVENT =
      Schema.builder().addInt64Field("sale").addStringField("code").build();

  private KeywayStream() {}

  public static void main(String[] args) throws Exception {
    Lookup lookup =
        Lookup.in(JdbcConnection.to(System.getenv("JDBC_URL")).table("client"))
            .withKey("code")
            .withTake("name")
            .withMissing(Missing.KEEP);
    if (args[0].equals("race")) {
      start("events", lookup, new WriteLines());
      WriteLines.LEFT.await();
      WriteLines.OUT.close();
    } else {
      steady(lookup);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void start(String topic, Lookup lookup, DoFn<Row, Void> sink) {
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(
                    "--runner=FlinkRunner",
                    "--flinkMaster=[local]",
                    "--flinkConfDir=stream",
                    "--parallelism=2",
                    "--fasterCopy",
                    "--checkpointingInterval=10000")
                .create());
    pipeline
        .apply(
            KafkaIO.<String, String>read()
                .withBootstrapServers(BROKERS)
                .withTopic(topic)
                .withKeyDeserializer(StringDeserializer.class)
                .withValueDeserializer(StringDeserializer.class)
                .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest"))
                .withoutMetadata())
        .apply(Values.create())
        .apply(JsonToRow.withSchema(EVENT))
        .apply(lookup)
        .matched()
        .apply(ParDo.of(sink));
    Thread job = new Thread(pipeline::run);
    job.setUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    job.start();
  }

  private static final class WriteLines extends DoFn<Row, Void> {
    static final CountDownLatch LEFT = new CountDownLatch(ROWS);
    static final Writer OUT = open();

    private static Writer open() {
      try {
        Writer out = Files.newBufferedWriter(Path.of("out.csv"), UTF_8);
        out.write("sale,name\n");
        return out;
      } catch (IOException e) {
        throw new ExceptionInInitializerError(e);
      }
    }

    @ProcessElement
    public void process(ProcessContext context) throws IOException {
      String name = context.element().getString(2);
      OUT.write(context.element().getInt64(0) + "," + (name == null ? "" : name) + "\n");
      LEFT.countDown();
    }
  }

  /** Each event's number is the time at which it was due to be sent; 0 shows that the job is up. */
  private static void steady(Lookup lookup) throws InterruptedException {
    String topic = "steady-" + System.nanoTime();
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", BROKERS),
            new StringSerializer(),
            new StringSerializer())) {
      producer.send(event(topic, 0, 0));
      producer.flush();
      start(
          topic,
          lookup.withRefresh(Duration.standardSeconds(10)).withMissingWait(Duration.standardSeconds(5)),
          new CountLatency());
      CountLatency.IS_UP.await();
      Thread watcher = new Thread(KeywayStream::printHeap);
      watcher.start();
      Random random = new Random(Long.parseLong(System.getenv("SEED")));
      long start = System.nanoTime();
      for (int sale = 0; sale < ROWS; sale++) {
        long due = start + TimeUnit.MILLISECONDS.toNanos(sale);
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        producer.send(event(topic, due, random.nextInt(1_020_408)));
      }
    }
    CountLatency.LEFT.await();
    System.out.printf(
        "%d matched rows; latency in ms: median %d, 99%% %d, most %d%n",
        CountLatency.MATCHED.get(), percentile(0.5), percentile(0.99), percentile(1));
  }

  private static ProducerRecord<String, String> event(String topic, long sale, int client) {
    return new ProducerRecord<>(topic, "{\"sale\":" + sale + ",\"code\":\"C" + client + "\"}");
  }

  /** Each minute, the least heap after three full collections, of which a reload may spoil two. */
  private static void printHeap() {
    try {
      for (int minute = 1; ; minute++) {
        TimeUnit.SECONDS.sleep(50);
        long least = Long.MAX_VALUE;
        for (int sample = 0; sample < 3; sample++) {
          TimeUnit.SECONDS.sleep(3);
          System.gc();
          least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
        }
        System.out.printf("minute %d: %d MB live%n", minute, least >> 20);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static int percentile(double share) {
    int millis = 0;
    for (long seen = CountLatency.BY_MILLIS.get(0); seen < share * CountLatency.MATCHED.get(); ) {
      seen += CountLatency.BY_MILLIS.get(++millis);
    }
    return millis;
  }

  private static final class CountLatency extends DoFn<Row, Void> {
    static final CountDownLatch IS_UP = new CountDownLatch(1);
    static final CountDownLatch LEFT = new CountDownLatch(ROWS);
    static final AtomicLong MATCHED = new AtomicLong();
    static final AtomicLongArray BY_MILLIS = new AtomicLongArray(60_000);

    @ProcessElement
    public void process(ProcessContext context) {
      long due = context.element().getInt64(0);
      if (due == 0) {
        IS_UP.countDown();
        return;
      }
      if (context.element().getString(2) != null) {
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - due);
        BY_MILLIS.incrementAndGet((int) Math.min(millis, BY_MILLIS.length() - 1));
        MATCHED.incrementAndGet();
      }
      LEFT.countDown();
    }
  }
}
