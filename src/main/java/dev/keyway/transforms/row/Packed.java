package dev.keyway.transforms.row;

import java.util.List;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/** Beam rows as blocks of columns, under the key 0. */
public record Packed(Blocks blocks, RowLayout layout) {
  public Packed with(Blocks others) {
    return new Packed(others, layout);
  }

  /** The rows, with their own timestamps, once some checks have ended. */
  public PCollection<Row> unpack(String name, List<PCollection<Void>> checks) {
    return blocks
        .after(name + " after checks", checks)
        .elements()
        .apply("unpack " + name, ParDo.of(new UnpackRows(layout)))
        .setRowSchema(layout.schema());
  }
}
