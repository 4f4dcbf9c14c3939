package dev.keyway.transforms.stream;

import static dev.keyway.transforms.TestRows.create;
import static dev.keyway.transforms.TestRows.customer;
import static dev.keyway.transforms.TestRows.expect;
import static dev.keyway.transforms.TestRows.failure;
import static dev.keyway.transforms.TestRows.refusal;
import static dev.keyway.transforms.TestRows.sales;
import static dev.keyway.transforms.TestRows.unique;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.match.Multiple;
import dev.keyway.transforms.FileReference;
import dev.keyway.transforms.JdbcConnection;
import dev.keyway.transforms.Lookup;
import dev.keyway.transforms.LookupResult;
import dev.keyway.transforms.Missing;
import dev.keyway.transforms.Strategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shared scenarios, and those in which the runner plays no part. */
class DirectStreamTest extends StreamScenarios {
  @TempDir Path files;

  @Override
  PipelineOptions options(Path folder) {
    return PipelineOptionsFactory.create();
  }

  @Override
  boolean hasTestClock() {
    return true;
  }

  private Lookup inFile(String text) throws IOException {
    return Lookup.in(
        FileReference.at(Files.writeString(files.resolve("towns.csv"), text).toString()));
  }

  @Test
  void aMissFailsTheJobByDefault() {
    script.send("A", "Z");
    apply(inCustomers);
    assertThat(
        failure(pipeline),
        is(
            "lookup: a row: no match in customer for code = \"Z\". Add it there, or set missing to keep, drop, redirect or insert"));
  }

  @Test
  void badRowsAreRedirectedFromBothSteps() {
    db.run("INSERT INTO customer (code, city) VALUES ('A', 'Oslo')");
    script.send("A", "far too long", "B");
    LookupResult outputs = apply(inCustomers.withMissing(Missing.INSERT).withErrorsRedirected());
    expect(outputs.matched(), "3 B null");
    PAssert.that(
            outputs
                .errors()
                .apply(
                    MapElements.into(TypeDescriptors.strings())
                        .via(
                            row ->
                                row.getInt32("sale")
                                    + " "
                                    + row.getString("error").substring(0, 19))))
        .containsInAnyOrder("1 code = \"A\" matches ", "2 cannot add a member");
    run();
  }

  @Test
  void aWaitingRowSeesANewVersionThatTheCacheLacks() {
    db.run(
        "CREATE TABLE price (code VARCHAR(9), first_sale INT, last_sale INT, price INT)",
        "INSERT INTO price VALUES ('A', 1, 1, 10)");
    script
        .send("A", "A")
        .await("1 A 10")
        .then(() -> db.run("INSERT INTO price VALUES ('A', 2, 2, 20), ('A', 2, 3, 21)"))
        .await("2 A 20", "2 A 21");
    Lookup lookup =
        Lookup.in(JdbcConnection.to(db.url()).table("price"))
            .withMatch("code", "sale >= first_sale", "sale <= last_sale")
            .withTake("price")
            .withMultiple(Multiple.ALL)
            .withStrategy(Strategy.QUERY)
            .withMissingWait(Duration.standardHours(1));
    expect(apply(lookup).matched(), "1 A 10", "2 A 20", "2 A 21");
    run();
    assertThat(count("lookup.waited"), is(1L));
  }

  @Test
  void looksUpInAFileBySimilarityAndByOwnSql() throws IOException {
    script.send("harbour books", "zzz");
    LookupResult outputs =
        apply(
            inFile("name,code\nHarbour Books,A\nQuay Cycles,B\n")
                .withSimilar("code", "name")
                .withTake("code")
                .withRefresh(Duration.standardMinutes(1))
                .withMissingWait(Duration.standardMinutes(2))
                .withMissing(Missing.REDIRECT),
            Lookup.byQuery(
                    JdbcConnection.to(db.url()), "SELECT city FROM customer WHERE code = :code")
                .withTake("city"));
    expect(outputs.matched(), "1 A Lyon");
    expect(outputs.missing(), "2 zzz");
    run();
  }

  @Test
  void aNullKeyDoesNotWait() {
    script.send(null, "Z").await("1 null null");
    Lookup lookup =
        inCustomers.withMissingWait(Duration.standardHours(1)).withMissing(Missing.KEEP);
    expect(apply(lookup).matched(), "1 null null", "2 Z null");
    run();
    assertThat(count("lookup.waited"), is(1L));
    assertThat(
        IntStream.range(0, StreamLookup.SHARDS)
            .filter(shard -> metrics("lookup.waiting." + shard).getGauges().iterator().hasNext())
            .count(),
        is(greaterThan(0L)));
  }

  @Test
  void aTableThatIsTooLargeForMemoryIsQueried() {
    script
        .send("A")
        .await("1 A Lyon")
        .then(() -> db.run("INSERT INTO customer VALUES (2, 'B', 'Oslo')"))
        .send("B");
    PCollection<Row> matched =
        script.apply(pipeline).apply(Lookup.all(inCustomers).withMemoryLimit(0)).matched();
    expect(script.watch(matched), "1 A Lyon", "2 B Oslo");
    run();
  }

  @Test
  void rowsPastTheBoundDoNotWait() {
    pipeline.getOptions().as(DirectOptions.class).setEnforceImmutability(false);
    pipeline.getOptions().as(DirectOptions.class).setEnforceEncodability(false);
    script.send(Collections.nCopies(Shard.MOST_WAITING + 2, "Z").toArray(String[]::new)).await();
    apply(inCustomers.withMissingWait(Duration.standardHours(1)).withMissing(Missing.DROP));
    run();
    assertThat(count("lookup.waited"), is((long) Shard.MOST_WAITING));
    assertThat(count("lookup.wait_refused"), is(2L));
    assertThat(count("lookup.missing"), is(Shard.MOST_WAITING + 2L));
  }

  @Test
  void refusesWhatMeansNothingOnAStream() throws IOException {
    PCollection<Row> stream = script.apply(pipeline);
    Duration minute = Duration.standardMinutes(1);
    Lookup inFile = inFile("code\nA\n").withKey("code");
    Map<Lookup, String> reasons =
        Map.of(
            inCustomers.withMissing(Missing.KEEP).withMaxMissing(1),
            "withMaxMissing holds all rows back until the input ends",
            inCustomers.withStrategy(Strategy.COGROUP),
            "Strategy.COGROUP joins once the input has ended",
            Lookup.in(create(pipeline, customer("A", "Lyon", 1)))
                .withKey("code")
                .withMissingWait(minute),
            "a bounded PCollection never changes",
            inFile.withMissingWait(minute),
            files.resolve("towns.csv") + " cannot be asked for single keys, so a waiting row",
            inCustomers.withSimilar("code", "city").withMissing(Missing.INSERT),
            "a fuzzy lookup that inserts groups all its misses first");
    reasons.forEach(
        (lookup, reason) ->
            assertThat(
                refusal(() -> stream.apply(unique(), lookup)), startsWith("lookup: " + reason)));
    assertThat(
        refusal(() -> stream.apply(unique(), Lookup.all(inFile).withMemoryLimit(0))),
        containsString("so on a stream it must be in memory"));
    assertThat(
        refusal(() -> sales(pipeline, "A").apply(unique(), inCustomers.withRefresh(minute))),
        startsWith(
            "lookup: withRefresh, withMissingWait and withOutageLimit are for unbounded input"));
    assertThat(
        refusal(() -> inCustomers.withRefresh(Duration.ZERO)),
        is("withRefresh is PT0S; it must be more than zero, and at most 3650 days"));
  }
}
