package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Minio;
import dev.keyway.testing.Sandbox.Outcome;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs on a Flink cluster whose processes each have a disk of their own, as on Kubernetes. They
 * share only MinIO and PostgreSQL with the launcher and with each other.
 */
class ObjectStorageClusterIT extends FaultFixture {
  private static final String STAR =
      """
      connections:
        dw:
          url: %s
          password: ${env.DW_PASSWORD}
      references:
        customers: {connection: dw, table: customer}
        regions: {file: "%2$s/regions.csv"}
      steps:
        - read: {connection: dw, table: sale}
        - lookup: {from: customers, match: code, take: customer_key, missing: insert, strategy: cogroup}
        - lookup: {from: regions, match: code, take: region}
        - write: {file: "%2$s/out/regions.csv"}
        - select: [id, code, customer_key]
        - write: {connection: dw, table: fact}
        - write: {file: out/facts.csv}
      """;

  private String bucket;

  @Override
  String tempDir() {
    return bucket + "/tmp";
  }

  @Override
  Map<String, String> environment() {
    Map<String, String> all = new HashMap<>(super.environment());
    all.putAll(Minio.environment());
    return all;
  }

  @Test
  void everyRowIsLoadedOnceAlthoughATaskManagerIsKilled(@TempDir Path clusterFolder)
      throws Exception {
    bucket = Minio.newBucket();
    Minio.write(
        bucket + "/regions.csv",
        IntStream.range(0, 100)
            .mapToObj(n -> "c" + n + ",r" + n % 7 + "\n")
            .collect(Collectors.joining("", "code,region\n", "")));
    box.write("pipeline.yaml", STAR.formatted(db.url(), bucket));
    TestCluster cluster = new TestCluster(clusterFolder, environment());
    cluster.giveEachProcessItsOwn(folder);
    try {
      cluster.script("start").succeeded();
      Launch launch =
          startUntil(
              Gate.READING, cluster.master(), "--debug", "--beam", "executionRetryDelay=3000");
      cluster.killAndReplace(cluster.pid("taskmanager-1"));
      openGates();
      Outcome outcome = launch.outcome().succeeded();

      assertLoadedFrom(0);
      assertThat(cluster.states(), contains("FAILED", "FINISHED"));
      List<String> lines = Minio.read(bucket + "/out/regions.csv").lines().skip(1).toList();
      assertThat(new HashSet<>(lines), hasSize(30_000));
      assertThat(lines, hasSize(30_000));
      assertThat(
          lines.stream()
              .map(line -> line.split(","))
              .map(row -> row[3].equals("r" + Integer.parseInt(row[0]) % 100 % 7))
              .toList(),
          everyItem(is(true)));
      assertThat(Minio.keys(bucket), contains("out/regions.csv", "regions.csv"));
      assertThat(
          (outcome + cluster.page(cluster.lastJob() + "/config") + cluster.logs())
              .indexOf(Minio.SECRET_KEY),
          is(-1));
    } finally {
      cluster.script("stop").succeeded();
    }
  }
}
