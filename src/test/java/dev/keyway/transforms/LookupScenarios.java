package dev.keyway.transforms;

import static dev.keyway.transforms.TestRows.CUSTOMER;
import static dev.keyway.transforms.TestRows.SALE;
import static dev.keyway.transforms.TestRows.create;
import static dev.keyway.transforms.TestRows.customer;
import static dev.keyway.transforms.TestRows.expect;
import static dev.keyway.transforms.TestRows.expectInWindows;
import static dev.keyway.transforms.TestRows.row;
import static dev.keyway.transforms.TestRows.sales;
import static dev.keyway.transforms.TestRows.unique;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.match.Ignore;
import dev.keyway.match.Multiple;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.schemas.logicaltypes.NanosDuration;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** Lookups with their expected results, which the tests add to a job on each runner. */
final class LookupScenarios {
  private LookupScenarios() {}

  /** Each policy for missing rows and for several candidates, in one chain. */
  static void policies(Pipeline pipeline, Strategy strategy, long memoryLimit) {
    Lookup lookup =
        Lookup.in(
                create(
                    pipeline,
                    customer("A", "Lyon", 2),
                    customer("B", "Oslo", 1),
                    customer("B", "Bern", 1),
                    customer("B", "Rome", 9),
                    customer("É", "Nice", 3),
                    customer(null, "Nowhere", 0)))
            .withKey("code")
            .withStrategy(strategy);
    Lookup loose = lookup.withIgnore(Ignore.CASE, Ignore.ACCENTS).withNullsMatching();
    LookupResult result =
        sales(pipeline, "A ", "B", "e", null, "X")
            .apply(
                unique(),
                Lookup.all(
                        loose.withName("known").withMissing(Missing.REDIRECT),
                        lookup
                            .withTake("city", "rank")
                            .withMultiple(Multiple.FIRST)
                            .withOrderBy("rank")
                            .withMissing(Missing.KEEP)
                            .withDefault("rank", -1),
                        loose.withTakeAs("city", "each").withMultiple(Multiple.ALL))
                    .withMemoryLimit(memoryLimit));
    expect(
        result.matched(),
        "1 A  Lyon 2 Lyon",
        "2 B Bern 1 Oslo",
        "2 B Bern 1 Bern",
        "2 B Bern 1 Rome",
        "3 e null -1 Nice",
        "4 null null -1 Nowhere");
    expect(result.missing("known"), "5 X");
    assertThat(result.missing().getSchema(), is(SALE));
    assertThat(
        result.matched().getSchema(),
        is(
            Schema.builder()
                .addFields(SALE.getFields())
                .addNullableStringField("city")
                .addInt16Field("rank")
                .addStringField("each")
                .build()));
  }

  /** A fuzzy condition, with its scores. */
  static void similar(Pipeline pipeline, Strategy strategy) {
    Lookup lookup =
        Lookup.in(create(pipeline, customer("A", "Copenhagen", 1), customer("B", "São Paulo", 2)))
            .withSimilar("code", "city")
            .withStrategy(strategy);
    LookupResult result =
        sales(pipeline, "Copenhagn", "SAO-PAULO", "Nairobi")
            .apply(
                unique(),
                Lookup.all(
                    lookup.withName("city").withTake("rank").withMissing(Missing.REDIRECT),
                    lookup
                        .withMinSimilarity(1)
                        .withSimilarityAs("similarity")
                        .withConfidenceAs("confidence")
                        .withMissing(Missing.KEEP)));
    expect(result.matched(), "1 Copenhagn 1 null null", "2 SAO-PAULO 2 1.0 1.0");
    expect(result.missing("city"), "3 Nairobi");
  }

  /** Every type passes through and is taken unchanged, and those that compare serve as keys. */
  static void types(Pipeline pipeline, Strategy strategy) {
    EnumerationType colours = EnumerationType.create("red", "green");
    List<Object[]> keys =
        List.of(
            new Object[] {FieldType.BYTE, (byte) -7},
            new Object[] {FieldType.INT16, (short) 300},
            new Object[] {FieldType.INT64, Long.MIN_VALUE},
            new Object[] {FieldType.FLOAT, 0.1f},
            new Object[] {FieldType.DOUBLE, 0.1},
            new Object[] {FieldType.BOOLEAN, true},
            new Object[] {FieldType.STRING, "naïve \uD83D\uDE00  "},
            new Object[] {FieldType.BYTES, new byte[] {0, -1}},
            new Object[] {FieldType.DECIMAL, new BigDecimal("12345678901234567890123.50")},
            new Object[] {FieldType.DATETIME, new Instant(-1)},
            new Object[] {FieldType.logicalType(SqlTypes.DATE), LocalDate.of(1900, 2, 28)},
            new Object[] {FieldType.logicalType(SqlTypes.TIME), LocalTime.MAX},
            new Object[] {
              FieldType.logicalType(SqlTypes.DATETIME), LocalDateTime.of(1969, 1, 2, 3, 4, 5, 6)
            },
            new Object[] {
              FieldType.logicalType(SqlTypes.TIMESTAMP), java.time.Instant.ofEpochSecond(5, 1000)
            },
            new Object[] {FieldType.logicalType(SqlTypes.UUID), new UUID(-1, 2)},
            new Object[] {FieldType.logicalType(colours), colours.valueOf("green")});
    List<Object[]> others =
        List.of(
            new Object[] {FieldType.array(FieldType.INT32), List.of(1, 2)},
            new Object[] {FieldType.map(FieldType.STRING, FieldType.DOUBLE), Map.of("a", 1.5)},
            new Object[] {FieldType.row(CUSTOMER), customer(null, "Lyon", 1)},
            new Object[] {
              FieldType.logicalType(new NanosDuration()), java.time.Duration.ofNanos(7)
            });
    List<Object[]> fields = Stream.concat(keys.stream(), others.stream()).toList();
    Schema.Builder builder = Schema.builder();
    IntStream.range(0, fields.size())
        .forEach(i -> builder.addNullableField("f" + i, (FieldType) fields.get(i)[0]));
    Schema schema = builder.addNullableField("thousand", FieldType.DECIMAL).build();
    List<Object> values = new ArrayList<>(fields.stream().map(field -> field[1]).toList());
    PCollection<Row> rows =
        create(
            pipeline,
            row(
                schema,
                Stream.concat(values.stream(), Stream.of(new BigDecimal("1E+3"))).toArray()),
            Row.nullRow(schema));
    Lookup lookup = Lookup.in(rows).withStrategy(strategy).withMissing(Missing.KEEP);
    for (int i = 0; i < fields.size(); i++) {
      lookup =
          (i < keys.size() ? lookup.withKey("f" + i) : lookup).withTakeAs("f" + i, "taken" + i);
    }

    PCollection<Row> matched = rows.apply(unique(), lookup).matched();

    List<Object> expected = new ArrayList<>(values);
    expected.add(new BigDecimal("1E+3"));
    expected.addAll(values);
    PAssert.that(matched)
        .containsInAnyOrder(
            row(matched.getSchema(), expected.toArray()), Row.nullRow(matched.getSchema()));
  }

  /** Windows that follow a lookup get every row, each at its own time. */
  static void timestamps(Pipeline pipeline, Strategy strategy, long memoryLimit) {
    PCollection<Row> sales =
        pipeline.apply(
            unique(),
            Create.timestamped(
                    IntStream.range(0, 30)
                        .mapToObj(
                            i ->
                                TimestampedValue.of(
                                    row(SALE, i, "K" + i % 7), new Instant(i * 100L)))
                        .toList())
                .withCoder(RowCoder.of(SALE)));
    PCollection<Row> matched =
        sales
            .apply(
                unique(),
                Lookup.all(
                        Lookup.in(create(pipeline, customer("K1", "Lyon", 1)))
                            .withKey("code")
                            .withMissing(Missing.KEEP)
                            .withStrategy(strategy))
                    .withMemoryLimit(memoryLimit))
            .matched();
    PAssert.that(
            matched
                .apply(unique(), Window.into(FixedWindows.of(Duration.millis(1000))))
                .apply(
                    unique(),
                    MapElements.into(TypeDescriptors.integers())
                        .via(sale -> sale.getInt32("sale") / 10))
                .apply(unique(), Count.perElement()))
        .containsInAnyOrder(List.of(KV.of(0, 10L), KV.of(1, 10L), KV.of(2, 10L)));
  }

  /** Sliding windows stay as they are, sessions still merge, and a pane keeps its timing. */
  static void windows(Pipeline pipeline, Strategy strategy) {
    PCollection<Row> sales =
        pipeline.apply(
            unique(),
            Create.timestamped(
                    TimestampedValue.of(row(SALE, 1, "A"), new Instant(12)),
                    TimestampedValue.of(row(SALE, 2, "A"), new Instant(14)),
                    TimestampedValue.of(row(SALE, 3, "B"), new Instant(31)))
                .withCoder(RowCoder.of(SALE)));
    Lookup lookup =
        Lookup.in(create(pipeline, customer("A", "Lyon", 1)))
            .withKey("code")
            .withTake("city")
            .withMissing(Missing.REDIRECT)
            .withStrategy(strategy);

    LookupResult sliding =
        sales
            .apply(
                unique(),
                Window.into(SlidingWindows.of(Duration.millis(20)).every(Duration.millis(10))))
            .apply(unique(), lookup);
    expectInWindows(
        sliding.matched(),
        "1 A Lyon at 12 until 19 UNKNOWN",
        "1 A Lyon at 12 until 29 UNKNOWN",
        "2 A Lyon at 14 until 19 UNKNOWN",
        "2 A Lyon at 14 until 29 UNKNOWN");
    expectInWindows(sliding.missing(), "3 B at 31 until 39 UNKNOWN", "3 B at 31 until 49 UNKNOWN");

    PCollection<Row> sessions =
        sales
            .apply(unique(), Window.into(Sessions.withGapDuration(Duration.millis(5))))
            .apply(unique(), lookup)
            .matched()
            .apply(
                unique(),
                MapElements.into(TypeDescriptors.strings()).via(sale -> sale.getString("code")))
            .apply(unique(), Count.perElement())
            .apply(unique(), ParDo.of(new CountAsLateSale()))
            .setRowSchema(SALE);
    expectInWindows(sessions.apply(unique(), lookup).matched(), "2 A Lyon at 18 until 18 LATE");
  }

  private static final class CountAsLateSale extends DoFn<KV<String, Long>, Row> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context, BoundedWindow window) {
      context.outputWindowedValue(
          row(SALE, context.element().getValue().intValue(), context.element().getKey()),
          context.timestamp(),
          List.of(window),
          PaneInfo.createPane(true, true, PaneInfo.Timing.LATE));
    }
  }
}
