package dev.keyway.transforms.row;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.jspecify.annotations.Nullable;

/**
 * Moves rows to the global window, each with its own window and pane in a field, and back again.
 * Between the two, rows of many windows can share a batch, none is dropped as late, and sessions
 * are no obstacle to state. Rows that are already there are left alone.
 */
public final class StowedWindows {
  private static final String FIELD = "(window)";

  private final PCollection<Row> input;

  public StowedWindows(PCollection<Row> input) {
    this.input = input;
  }

  /** Whether rows are in the global window, with the default trigger. */
  static boolean isGlobal(PCollection<Row> rows) {
    return rows.getWindowingStrategy().getWindowFn() instanceof GlobalWindows
        && rows.getWindowingStrategy().getTrigger() instanceof DefaultTrigger;
  }

  /** The input, in the global window. */
  public PCollection<Row> stow() {
    if (isGlobal(input)) {
      return input;
    }
    List<Schema.Field> fields = new ArrayList<>(input.getSchema().getFields());
    fields.add(Schema.Field.of(FIELD, Schema.FieldType.BYTES));
    Schema schema = new Schema(fields, input.getSchema().getOptions());
    return input
        .apply("stow windows", ParDo.of(new Stow(schema, coder())))
        .setRowSchema(schema)
        .apply(
            "leave windows",
            Window.<Row>into(new GlobalWindows())
                .triggering(DefaultTrigger.of())
                .discardingFiredPanes());
  }

  /** Rows that were made from the stowed ones, windowed and triggered as the input was. */
  public PCollection<Row> restore(String name, PCollection<Row> rows) {
    if (isGlobal(input)) {
      return rows;
    }
    int position = rows.getSchema().indexOf(FIELD);
    List<Schema.Field> fields = new ArrayList<>(rows.getSchema().getFields());
    fields.remove(position);
    Schema schema = new Schema(fields, rows.getSchema().getOptions());
    // Window.into would assign windows anew. Beam's Reshuffle restores a strategy in this way too.
    WindowingStrategy<?, ?> strategy = input.getWindowingStrategy();
    return rows.apply(
            "restore windows of " + name, ParDo.of(new Restore(schema, position, coder())))
        .setRowSchema(schema)
        .setWindowingStrategyInternal(strategy);
  }

  @SuppressWarnings("unchecked") // It meets only the windows that its own function assigned.
  private Coder<KV<BoundedWindow, PaneInfo>> coder() {
    return KvCoder.of(
        (Coder<BoundedWindow>) input.getWindowingStrategy().getWindowFn().windowCoder(),
        PaneInfo.PaneInfoCoder.INSTANCE);
  }

  private static final class Stow extends DoFn<Row, Row> {
    private static final long serialVersionUID = 1L;
    private final Schema schema;
    private final Coder<KV<BoundedWindow, PaneInfo>> coder;

    Stow(Schema schema, Coder<KV<BoundedWindow, PaneInfo>> coder) {
      this.schema = schema;
      this.coder = coder;
    }

    @ProcessElement
    public void process(ProcessContext context, BoundedWindow window) throws IOException {
      List<@Nullable Object> values = new ArrayList<>(context.element().getValues());
      values.add(CoderUtils.encodeToByteArray(coder, KV.of(window, context.pane())));
      context.output(Row.withSchema(schema).attachValues(values));
    }
  }

  private static final class Restore extends DoFn<Row, Row> {
    private static final long serialVersionUID = 1L;
    private final Schema schema;
    private final int position;
    private final Coder<KV<BoundedWindow, PaneInfo>> coder;

    Restore(Schema schema, int position, Coder<KV<BoundedWindow, PaneInfo>> coder) {
      this.schema = schema;
      this.position = position;
      this.coder = coder;
    }

    @ProcessElement
    public void process(ProcessContext context) throws IOException {
      List<@Nullable Object> values = new ArrayList<>(context.element().getValues());
      KV<BoundedWindow, PaneInfo> stowed =
          CoderUtils.decodeFromByteArray(coder, (byte[]) requireNonNull(values.remove(position)));
      context.outputWindowedValue(
          Row.withSchema(schema).attachValues(values),
          context.timestamp(),
          List.of(stowed.getKey()),
          stowed.getValue());
    }
  }
}
