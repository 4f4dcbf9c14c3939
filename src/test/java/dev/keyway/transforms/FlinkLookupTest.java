package dev.keyway.transforms;

import static dev.keyway.transforms.TestRows.SALE;
import static dev.keyway.transforms.TestRows.create;
import static dev.keyway.transforms.TestRows.customer;
import static dev.keyway.transforms.TestRows.row;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.LoopbackFlink;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java API on embedded Flink. A job takes seconds to start, so each checks several things. */
class FlinkLookupTest {
  private Pipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    pipeline = Pipeline.create(LoopbackFlink.options(folder));
  }

  private void run() {
    PipelineResult result = pipeline.run();
    assertThat(result.waitUntilFinish(), is(PipelineResult.State.DONE));
    TestPipeline.verifyPAssertsSucceeded(pipeline, result);
  }

  @Test
  void keepsPoliciesTypesAndTimestamps() {
    LookupScenarios.policies(pipeline, Strategy.AUTO, 0);
    LookupScenarios.types(pipeline, Strategy.SIDE_INPUT);
    LookupScenarios.similar(pipeline, Strategy.SIDE_INPUT);
    LookupScenarios.timestamps(pipeline, Strategy.AUTO, 1_000_000);
    run();
  }

  @Test
  void keepsWindowsAndPanes() {
    LookupScenarios.windows(pipeline, Strategy.SIDE_INPUT);
    run();
  }

  @Test
  void insertsEachKeyOnceFromManyBlocks() throws SQLException {
    try (CustomerTable database = new CustomerTable()) {
      Lookup chosen =
          Lookup.in(create(pipeline, customer("N7", "Lyon", 1)))
              .withKey("code")
              .withMissing(Missing.REDIRECT);
      Lookup inserting =
          Lookup.in(database.connection().table("customer"))
              .withKey("code")
              .withTakeAs("code", "stored")
              .withMissing(Missing.INSERT)
              .withMaxMissing(100_000);
      LookupResult result =
          pipeline
              .apply(GenerateSequence.from(0).to(100_000))
              .apply(
                  MapElements.into(TypeDescriptors.rows())
                      .via(n -> row(SALE, n.intValue(), "N" + n % 50)))
              .setRowSchema(SALE)
              .apply(Lookup.all(inserting, chosen));
      PAssert.that(result.matched().apply("matched", Count.globally())).containsInAnyOrder(2_000L);
      PAssert.that(
              result
                  .missing()
                  .apply(Filter.by(sale -> sale.getString("code").equals(sale.getString("stored"))))
                  .apply("missing", Count.globally()))
          .containsInAnyOrder(98_000L);

      run();

      assertThat(
          database.query("SELECT COUNT(*) || ' ' || COUNT(DISTINCT code) FROM customer"),
          contains("51 51"));
      assertThat(database.query("SELECT COUNT(*) FROM information_schema.sessions"), contains("1"));
    }
  }
}
