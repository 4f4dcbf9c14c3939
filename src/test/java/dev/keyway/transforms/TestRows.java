package dev.keyway.transforms;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.KeywayException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.function.Executable;

/** Builds rows for the tests of the Java API, and checks what comes out. */
public final class TestRows {
  public static final Schema SALE =
      Schema.builder().addInt32Field("sale").addNullableStringField("code").build();
  public static final Schema CUSTOMER =
      Schema.builder()
          .addNullableStringField("code")
          .addStringField("city")
          .addInt16Field("rank")
          .build();

  private TestRows() {}

  public static Row row(Schema schema, Object... values) {
    return Row.withSchema(schema).addValues(values).build();
  }

  public static Row customer(String code, String city, int rank) {
    return row(CUSTOMER, code, city, (short) rank);
  }

  public static PCollection<Row> create(Pipeline pipeline, Row... rows) {
    return pipeline.apply(unique(), Create.of(List.of(rows)).withRowSchema(rows[0].getSchema()));
  }

  /** Sales with these codes, numbered from 1. */
  public static PCollection<Row> sales(Pipeline pipeline, String... codes) {
    return pipeline.apply(
        unique(),
        Create.of(
                IntStream.range(0, codes.length).mapToObj(i -> row(SALE, i + 1, codes[i])).toList())
            .withRowSchema(SALE));
  }

  /** A name for a transform. */
  public static String unique() {
    return UUID.randomUUID().toString();
  }

  /** Expects these rows, each as its values with spaces between them. */
  public static void expect(PCollection<Row> rows, String... expected) {
    PAssert.that(
            rows.apply(unique(), MapElements.into(TypeDescriptors.strings()).via(TestRows::text)))
        .containsInAnyOrder(expected);
  }

  /**
   * The same, each row followed by its timestamp, its window's last instant and its pane's timing.
   */
  public static void expectInWindows(PCollection<Row> rows, String... expected) {
    PAssert.that(rows.apply(unique(), ParDo.of(new DescribeInWindow())))
        .containsInAnyOrder(expected);
  }

  private static final class DescribeInWindow extends DoFn<Row, String> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void process(ProcessContext context, BoundedWindow window) {
      context.output(
          "%s at %s until %s %s"
              .formatted(
                  text(context.element()),
                  context.timestamp().getMillis(),
                  window.maxTimestamp().getMillis(),
                  context.pane().getTiming()));
    }
  }

  public static String text(Row row) {
    return row.getValues().stream().map(String::valueOf).collect(Collectors.joining(" "));
  }

  /** The message with which some code is refused. */
  public static String refusal(Executable code) {
    return assertThrows(KeywayException.class, code).getMessage();
  }

  /** The message with which a job fails. */
  public static String failure(Pipeline pipeline) {
    RuntimeException thrown =
        assertThrows(RuntimeException.class, () -> pipeline.run().waitUntilFinish());
    return ExceptionUtils.throwableOfType(thrown, KeywayException.class).getMessage();
  }
}
