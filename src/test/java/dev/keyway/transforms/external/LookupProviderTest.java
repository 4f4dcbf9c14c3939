package dev.keyway.transforms.external;

import static dev.keyway.transforms.TestRows.SALE;
import static dev.keyway.transforms.TestRows.create;
import static dev.keyway.transforms.TestRows.customer;
import static dev.keyway.transforms.TestRows.expect;
import static dev.keyway.transforms.TestRows.refusal;
import static dev.keyway.transforms.TestRows.sales;
import static dev.keyway.transforms.TestRows.unique;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.testing.ScratchDatabase;
import dev.keyway.transforms.TestRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class LookupProviderTest {
  private static final SchemaTransformProvider PROVIDER =
      ServiceLoader.load(SchemaTransformProvider.class).stream()
          .filter(found -> found.type() == LookupProvider.class)
          .findFirst()
          .orElseThrow()
          .get();

  private final Pipeline pipeline = Pipeline.create();

  private static SchemaTransform configured(String yaml) {
    Object settings = new Load(LoadSettings.builder().build()).loadFromString(yaml);
    return PROVIDER.from(row(PROVIDER.configurationSchema(), (Map<?, ?>) settings));
  }

  private static Row row(Schema schema, Map<?, ?> settings) {
    Row.Builder row = Row.withSchema(schema);
    for (Schema.Field field : schema.getFields()) {
      Object value = settings.get(field.getName());
      Schema nested = field.getType().getRowSchema();
      row.addValue(nested == null || value == null ? value : row(nested, (Map<?, ?>) value));
    }
    return row.build();
  }

  private PCollectionRowTuple apply(String yaml, String... codes) {
    return PCollectionRowTuple.of("input", sales(pipeline, codes))
        .apply(unique(), configured(yaml));
  }

  @Test
  void looksUpInASecondInput() {
    PCollectionRowTuple outputs =
        PCollectionRowTuple.of("input", sales(pipeline, "a", "B"))
            .and("reference", create(pipeline, customer("A", "Lyon", 1), customer("A", "Oslo", 2)))
            .apply(
                configured(
                    """
                    {match: [code], take: [rank], take_as: {town: city}, ignore: [case], missing: redirect,
                     max_missing: 50%, multiple: first, order_by: [rank desc], strategy: side-input}
                    """));
    assertThat(outputs.getAll().keySet(), containsInAnyOrder("output", "missing"));
    expect(outputs.get("output"), "1 a 2 Oslo");
    expect(outputs.get("missing"), "2 B");
    pipeline.run().waitUntilFinish();
  }

  @Test
  void looksUpInAFileATableAndAQuery(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("rates.txt"), "Rates\ncode:rate\n7:1,5\n");
    PCollectionRowTuple rated =
        apply(
            """
            reference: {file: '%s', delimiter: ':', header_row: 2, decimal_separator: ',', types: {code: int, rate: decimal}}
            match: [code]
            take: [rate]
            missing: keep
            defaults: {rate: '-1'}
            errors: redirect
            """
                .formatted(file),
            "007",
            "8",
            "x");
    expect(rated.get("output"), "1 007 1.5", "2 8 -1");
    PAssert.thatSingleton(rated.get("errors").apply(Count.globally())).isEqualTo(1L);

    Path fixed = Files.writeString(folder.resolve("towns.txt"), "ZLyon\nAn/a \n");
    expect(
        apply(
                """
                reference: {file: '%s', widths: [{code: '1'}, {at: '4'}], null_values: [n/a]}
                match: [code]
                take: [at]
                """
                    .formatted(fixed),
                "Z",
                "A")
            .get("output"),
        "1 Z Lyon",
        "2 A null");

    ScratchDatabase db =
        ScratchDatabase.h2()
            .run(
                "CREATE TABLE shop (id INT, code VARCHAR(9), region VARCHAR(9))",
                "INSERT INTO shop VALUES (1, 'A', 'EU'), (2, 'B', 'US')");
    String connection = "connection: {url: '" + db.url() + "'}\n";
    expect(
        apply(
                connection
                    + """
                    reference: {table: shop, where: 'region = :region'}
                    params: {region: EU}
                    match: [code]
                    take: [id]
                    missing: insert
                    insert: {values: {region: ':region'}, generate: id}
                    """,
                "A",
                "B")
            .get("output"),
        "1 A 1",
        "2 B 3");
    expect(
        apply(connection + "query: SELECT LOWER(:code) AS low\ntake: [low]", "Q").get("output"),
        "1 Q q");
    pipeline.run().waitUntilFinish();
  }

  @Test
  void looksUpInAStreamBySimilarity(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("shops.csv"), "name\nHarbour Books\n");
    PCollection<Row> stream =
        pipeline.apply(
            TestStream.create(SALE)
                .addElements(TestRows.row(SALE, 1, "HARBOUR BOOKS"))
                .advanceWatermarkToInfinity());
    String settings =
        "{reference: {file: '%s'}, match: [code ~ name], similarity: score, min_similarity: 0.5, refresh_seconds: %s, missing_wait_seconds: 20}";
    PCollectionRowTuple input = PCollectionRowTuple.of("input", stream);
    expect(
        input.apply(unique(), configured(settings.formatted(file, 10))).get("output"),
        "1 HARBOUR BOOKS 1.0");
    pipeline.run().waitUntilFinish();
    assertThat(
        refusal(() -> input.apply(unique(), configured(settings.formatted(file, 30)))),
        endsWith("give withRefresh an interval shorter than withMissingWait"));
  }

  @Test
  void refusesWrongSettingsByTheirNames() {
    assertThat(
        refusal(() -> apply("match: [code]", "A")),
        is(
            "a lookup needs exactly one of the setting reference, an input called reference, and query"));
    assertThat(
        refusal(() -> apply("{reference: {file: a.csv}, missing: skip}", "A")),
        is("missing is \"skip\"; it must be one of fail, keep, drop, redirect, insert"));
    assertThat(
        refusal(() -> apply("reference: {file: a.csv, where: x}", "A")),
        is("a reference in a file takes no where"));
    assertThat(
        refusal(() -> apply("reference: {table: shop}", "A")),
        is("a table or a query needs a connection with a url"));
  }

  @Test
  void refusesAPasswordThatWouldEnterTheJobGraph() {
    for (String connection :
        List.of(
            "{url: 'jdbc:h2:mem:', password: damson-99}",
            "{url: 'jdbc:h2:mem:;PASSWORD=damson-99'}",
            "{url: 'jdbc:h2:mem:', properties: {accessToken: damson-99}}")) {
      assertThat(
          refusal(() -> apply("{reference: {table: shop}, connection: " + connection + "}", "A")),
          startsWith("the connection has its password written out"));
    }
  }
}
