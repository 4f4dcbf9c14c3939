package dev.keyway.transforms;

import static dev.keyway.transforms.TestRows.CUSTOMER;
import static dev.keyway.transforms.TestRows.SALE;
import static dev.keyway.transforms.TestRows.create;
import static dev.keyway.transforms.TestRows.customer;
import static dev.keyway.transforms.TestRows.expect;
import static dev.keyway.transforms.TestRows.failure;
import static dev.keyway.transforms.TestRows.refusal;
import static dev.keyway.transforms.TestRows.row;
import static dev.keyway.transforms.TestRows.sales;
import static dev.keyway.transforms.TestRows.unique;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.match.Multiple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The Java API on the Direct Runner, with its checks of immutability and encodability on. */
class LookupTest {
  private final Pipeline pipeline = Pipeline.create();
  private final Lookup inCustomers =
      Lookup.in(
              create(
                  pipeline,
                  customer("A", "Lyon", 1),
                  customer("B", "Oslo", 1),
                  customer("B", "Bern", 2)))
          .withKey("code");

  @ParameterizedTest
  @CsvSource({"SIDE_INPUT, 0", "COGROUP, 0", "AUTO, 0", "AUTO, 1000000"})
  void everyStrategyGivesTheSameRowsAtTheSameTimes(Strategy strategy, long memoryLimit) {
    LookupScenarios.policies(pipeline, strategy, memoryLimit);
    LookupScenarios.timestamps(pipeline, strategy, memoryLimit);
    pipeline.run();
  }

  @ParameterizedTest
  @EnumSource(names = {"SIDE_INPUT", "COGROUP"})
  void valuesAreKept(Strategy strategy) {
    LookupScenarios.types(pipeline, strategy);
    LookupScenarios.similar(pipeline, strategy);
    pipeline.run();
  }

  @ParameterizedTest
  @CsvSource({"0, cogroup", "1000000, side input"})
  void autoTakesOneWayBySize(long memoryLimit, String way) {
    sales(pipeline, "A", "B", "X")
        .apply(Lookup.all(inCustomers.withMissing(Missing.DROP)).withMemoryLimit(memoryLimit));

    Map<String, Long> counts = new HashMap<>();
    for (var counter : pipeline.run().metrics().allMetrics().getCounters()) {
      if (counter.getName().getNamespace().equals(Lookup.class.getName())
          && counter.getCommitted() > 0) {
        counts.merge(
            counter.getKey().stepName().replaceAll(".* by (.*?)/.*", "$1 ")
                + counter.getName().getName(),
            counter.getCommitted(),
            Long::sum);
      }
    }

    assertThat(counts, is(Map.of(way + " lookup.matched", 2L, way + " lookup.missing", 1L)));
  }

  @ParameterizedTest
  @CsvSource({"33000, 1", "40, 200000"})
  void aBundleMayFillSeveralBlocks(int count, int width) {
    PCollection<Row> sales =
        pipeline
            .apply(Create.of(count))
            .apply(
                FlatMapElements.into(TypeDescriptors.rows())
                    .via((Integer all) -> numbered(all, width)))
            .setRowSchema(SALE);

    LookupResult result =
        sales.apply(inCustomers.withMissing(Missing.KEEP).withStrategy(Strategy.SIDE_INPUT));

    PAssert.that(result.matched())
        .satisfies(
            rows -> {
              assertThat(
                  StreamSupport.stream(rows.spliterator(), false)
                      .sorted(Comparator.comparing(row -> row.getInt32("sale")))
                      .toList(),
                  is(numbered(count, width)));
              return null;
            });
    pipeline.run();
  }

  private static List<Row> numbered(int count, int width) {
    return IntStream.range(0, count).mapToObj(i -> row(SALE, i, "x".repeat(width) + i)).toList();
  }

  @Test
  void emptyInputsAndReferencesAreNoError() {
    PCollection<Row> nobody = pipeline.apply(Create.empty(CUSTOMER));
    expect(
        sales(pipeline)
            .apply(unique(), inCustomers.withMissing(Missing.DROP).withMaxMissing(0))
            .matched());
    expect(
        sales(pipeline, "A")
            .apply(unique(), Lookup.in(nobody).withKey("code").withMissing(Missing.REDIRECT))
            .missing(),
        "1 A");
    pipeline.run();
  }

  @Test
  void findsTheVersionOfTheDayInAFile(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("prices.csv"),
            "code;from;to;price\n7;01.01.2024;01.02.2024;1,50\n7;01.02.2024;;1,75\n");
    FileReference prices =
        FileReference.at(file.toString())
            .withDateFormat("dd.MM.yyyy")
            .withDecimalSeparator(',')
            .withType("price", "decimal(5,2)");
    Schema schema =
        Schema.builder()
            .addInt32Field("code")
            .addLogicalTypeField("day", SqlTypes.DATE)
            .addStringField("price")
            .build();
    PCollection<Row> days =
        create(
            pipeline,
            row(schema, 7, LocalDate.of(2024, 1, 31), "old"),
            row(schema, 7, LocalDate.of(2024, 2, 1), "old"));

    for (Strategy strategy : List.of(Strategy.AUTO, Strategy.COGROUP)) {
      PCollection<Row> priced =
          days.apply(
                  unique(),
                  Lookup.in(prices)
                      .withMatch("code", "day >= from", "day < to")
                      .withTake("price")
                      .withStrategy(strategy))
              .matched();
      expect(priced, "7 2024-01-31 1.50", "7 2024-02-01 1.75");
      assertThat(
          priced.getSchema().getField(2), is(Schema.Field.nullable("price", FieldType.DECIMAL)));
    }
    pipeline.run();
  }

  @Test
  void redirectsTheRowsThatWouldFail() {
    LookupResult result =
        sales(pipeline, "A", "B", "X")
            .apply(
                inCustomers
                    .withTake("city")
                    .withErrorsRedirected()
                    .withStrategy(Strategy.SIDE_INPUT));
    expect(result.matched(), "1 A Lyon");
    expect(
        result.errors(),
        "2 B code = \"B\" matches several rows that disagree: city is \"Bern\" in one and \"Oslo\" in another. Mend the reference, or set multiple to first, last or all",
        "3 X no match in the reference for code = \"X\"");
    assertThat(result.errors().getSchema().getFieldNames(), is(List.of("sale", "code", "error")));
    pipeline.run();
  }

  @Test
  void aMissFailsTheJobByDefault() {
    sales(pipeline, "A", "X").apply(inCustomers.withName("customer"));
    assertThat(
        failure(pipeline),
        is(
            "customer: a row: no match in the reference for code = \"X\". Add it there, or set missing to keep, drop, redirect or insert"));
  }

  @Test
  void tooManyMissesFailTheJobBeforeARowLeaves() {
    Lookup lookup = inCustomers.withMissing(Missing.KEEP).withMaxMissingPercent(50);
    sales(pipeline, "A", "X", "Y")
        .apply(lookup)
        .matched()
        .apply(Filter.by(sale -> Assertions.<Boolean>fail("a row left")));
    assertThat(
        failure(pipeline),
        is(
            "lookup: 2 of 3 rows found no match, more than max_missing: 50% allows; mend the keys or the reference, or raise the limit"));
  }

  @Test
  void aLimitThatHoldsLetsTheRowsGo() {
    expect(
        sales(pipeline, "A", "X")
            .apply(inCustomers.withMissing(Missing.DROP).withMaxMissing(1))
            .matched(),
        "1 A");
    pipeline.run();
  }

  @Test
  void refusesAWrongValueAtOnce() {
    assertThat(refusal(() -> inCustomers.withKey(" ")), is("a key is \" \"; it must not be empty"));
    assertThat(
        refusal(() -> inCustomers.withMaxMissingPercent(Double.NaN)),
        is("withMaxMissingPercent is NaN; it must be 0 to 100"));
    assertThat(
        refusal(() -> inCustomers.withDefault("city", null)),
        is("a default or a parameter is null; leave a default out to get NULL"));
    assertThat(
        refusal(() -> JdbcConnection.to("jdbc:h2:mem:").withPassword(null)),
        is("the connection's password is null; give it a value, or leave it out"));
    assertThat(
        refusal(() -> inCustomers.withTake("city", "CITY")),
        is("\"CITY\" is taken twice; give one another name with withTakeAs"));
    assertThat(
        refusal(() -> Lookup.all(inCustomers.withName("a"), inCustomers.withName("a"))),
        is("two lookups are called \"a\"; give each its own name"));
  }

  @Test
  void refusesAWrongCombinationWhenApplied() {
    assertThat(
        refusalOf(inCustomers.withMultiple(Multiple.LAST)),
        is("lookup: a PCollection has no order, so Multiple.LAST needs withOrderBy"));
    assertThat(
        refusalOf(inCustomers.withTake("cty")),
        is("lookup: no column \"cty\" in the reference. Did you mean \"city\"?"));
    assertThat(
        refusalOf(
            inCustomers.withTake("rank").withMissing(Missing.KEEP).withDefault("rank", 70_000)),
        is(
            "lookup: the default of \"rank\" is \"70000\", which a field of type INT16 NOT NULL cannot hold"));
    assertThat(
        refusalOf(inCustomers.withMissing(Missing.INSERT)),
        is(
            "lookup: missing: insert needs a table as its reference, with no cache, and the reference is not one"));
    assertThat(
        refusal(() -> sales(pipeline, "A").apply(unique(), inCustomers).missing()),
        is(
            "no lookup called \"lookup\" has that output, which needs withMissing(Missing.REDIRECT)"));
  }

  @Test
  void keepsWindowsAndPanes() {
    LookupScenarios.windows(pipeline, Strategy.SIDE_INPUT);
    LookupScenarios.windows(pipeline, Strategy.COGROUP);
    pipeline.run().waitUntilFinish();
  }

  private String refusalOf(Lookup lookup) {
    return refusal(() -> sales(pipeline, "A").apply(unique(), lookup));
  }

  @Test
  void refusesRowsThatItCouldNotLookUpRightly() {
    PCollection<Row> windowed =
        sales(pipeline, "A").apply(Window.into(FixedWindows.of(Duration.millis(1))));
    PCollection<Row> endless =
        pipeline
            .apply(GenerateSequence.from(0))
            .apply(MapElements.into(TypeDescriptors.rows()).via(n -> customer("A", "Lyon", 1)))
            .setRowSchema(CUSTOMER);
    Schema nested = Schema.builder().addArrayField("code", FieldType.STRING).build();

    assertThat(
        refusalOf(Lookup.in(windowed).withKey("code")),
        is(
            "lookup: the reference is windowed or triggered; every row looks in all of it, so put it in the global window"));
    assertThat(
        refusalOf(Lookup.in(endless).withKey("code")),
        is("lookup: the reference is unbounded; a lookup needs bounded rows"));
    assertThat(
        refusal(() -> pipeline.apply(Create.empty(nested)).apply(unique(), inCustomers)),
        is(
            "lookup: the field \"code\" of the input is ARRAY<STRING NOT NULL> NOT NULL, which cannot be compared; copy the part that matters to a field of its own"));
  }
}
