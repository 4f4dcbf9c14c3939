package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.keyway.io.Storage;
import dev.keyway.testing.Minio;
import dev.keyway.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipelines whose files are in S3. */
class ObjectStorageTest {
  private final String bucket = Minio.newBucket();
  private Sandbox box;

  @BeforeEach
  void setUp(@TempDir Path folder) {
    box = new Sandbox(folder).write("in.csv", "id\n1\n");
  }

  private Sandbox.Outcome copy(String from, String to, String... options) {
    return box.run(
        "steps: [{read: {file: '%s'}}, {write: {file: '%s'}}]".formatted(from, to), options);
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "csv.gz", "jsonl", "parquet", "xlsx"})
  void everyFormatIsWrittenAndRead(String ending) {
    String rows =
        IntStream.range(0, 10_000)
            .mapToObj(id -> id + ",é" + id % 7 + "\n")
            .collect(Collectors.joining("", "id,name\n", ""));
    box.write("in.csv", rows);
    copy("in.csv", bucket + "/out/a." + ending, "--temp-dir", bucket + "/tmp").succeeded();
    assertThat(Minio.keys(bucket), contains("out/a." + ending));
    copy(bucket + "/out/*." + ending, "back.csv").succeeded();
    assertThat(box.read("back.csv"), is(rows));
  }

  @Test
  void aReferenceItsCacheAndTheReportAreObjects() throws IOException {
    Minio.write(bucket + "/names.csv", "id,name\n1,Ana\n");
    String pipeline =
        """
        references:
          names: {file: "BUCKET/names.csv", cache: {file: "BUCKET/names.cache", max_age: 1h}}
        steps:
          - read: {file: in.csv}
          - lookup: {from: names, match: id, take: name}
          - write: {file: "BUCKET/out.csv", mode: append}
        """
            .replace("BUCKET", bucket);
    box.run(pipeline).succeeded();
    Storage.delete(bucket + "/names.csv");
    box.run(pipeline, "--report", bucket + "/run.json").succeeded();
    assertThat(Minio.read(bucket + "/out.csv"), is("id,name\n1,Ana\n1,Ana\n"));
    assertThat(Minio.read(bucket + "/run.json"), containsString("\"succeeded\""));
    assertThat(Minio.keys(bucket), contains("names.cache", "out.csv", "run.json"));
  }

  @Test
  void aGlobIsReadInNameOrderAndItsFirstBadFileIsNamed() {
    List<String> ids = IntStream.range(10, 50).mapToObj(String::valueOf).toList();
    ids.forEach(id -> Minio.write(bucket + "/" + id + ".csv", "id\n" + id + "\n"));
    copy(bucket + "/*.csv", "out.csv").succeeded();
    assertThat(box.read("out.csv").lines().skip(1).toList(), is(ids));

    ids.subList(20, 40).forEach(id -> Minio.write(bucket + "/" + id + ".csv", "%PDF-"));
    assertThat(
        copy(bucket + "/*.csv", "out.csv").failedWith(2),
        containsString("cannot read " + bucket + "/30.csv: it is not text"));
  }

  @Test
  void aLoopMovesTheObjectsThatItHasLoaded() {
    Minio.write(bucket + "/in/a.csv", "id\n1\n");
    Minio.write(bucket + "/in/b.csv", "id\n2\n");
    box.run(
            """
            for_each: {file: "BUCKET/in/*.csv", move_to: "BUCKET/done"}
            steps: [{read: {file: "${file}"}}, {write: {file: all.csv, mode: append}}]
            """
                .replace("BUCKET", bucket))
        .succeeded();
    assertThat(box.rows("all.csv"), contains("1", "2"));
    assertThat(Minio.keys(bucket), contains("done/a.csv", "done/b.csv"));
  }

  @Test
  void aRunThatFailsAfterItsUploadLeavesTheOldObject() {
    Minio.write(bucket + "/out.csv", "old");
    box.run(
            """
            connections: {db: {url: "jdbc:h2:mem:objects"}}
            steps: [{read: {file: in.csv}}, {write: {file: "%s/out.csv"}}]
            after: [{connection: db, sql: DELETE FROM absent}]
            """
                .formatted(bucket))
        .failedWith(1);
    assertThat(Minio.read(bucket + "/out.csv"), is("old"));
    assertThat(Minio.openUploads(bucket, "out.csv"), is(empty()));
  }

  @Test
  void messagesNameTheCause() {
    assertThat(
        copy(bucket + "/a.csv", "out.csv").failedWith(1),
        containsString("there is no file " + bucket + "/a.csv"));
    assertThat(
        copy("in.csv", "s3://absent/a.csv").failedWith(1),
        endsWith("cannot write s3://absent/a.csv: there is no bucket absent"));
    assertThat(
        copy("gs://b/a.csv", "out.csv").failedWith(2),
        endsWith(
            "cannot use gs://b/a.csv: no file system is installed for gs://; add the jars of a Beam file system for it to the drivers folder, or to the class path"));
    String withPassword = copy("in.csv", "s3://me:quince@b/a.csv").failedWith(2);
    assertThat(withPassword, containsString("holds a password"));
    assertThat(withPassword, not(containsString("quince")));
  }
}
