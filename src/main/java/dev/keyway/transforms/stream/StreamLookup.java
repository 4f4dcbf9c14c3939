package dev.keyway.transforms.stream;

import dev.keyway.data.Bytes;
import dev.keyway.match.MatchRule;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;

/**
 * One lookup on a stream in the global window, in up to two steps.
 *
 * <ol>
 *   <li>If the reference is in memory, {@link MatchEachRow} looks each row up as it comes. It holds
 *       nothing back and needs no shuffle.
 *   <li>Rows that need a database or must wait are shuffled to {@link MatchInBatches}, which keeps
 *       them in state.
 * </ol>
 */
public final class StreamLookup extends PTransform<PCollection<Row>, PCollectionTuple> {
  private static final long serialVersionUID = 1L;

  /** Each shard asks the database for itself, and no more than this many workers share the work. */
  static final int SHARDS = 16;

  private final transient StreamPlan plan;

  public StreamLookup(StreamPlan plan) {
    this.plan = plan;
  }

  @Override
  public PCollectionTuple expand(PCollection<Row> input) {
    if (plan.reference() == null) {
      return matchInBatches(input);
    }
    List<PCollectionView<?>> views =
        plan.reference() instanceof StreamReference.SideInput side
            ? List.of(side.view())
            : List.of();
    PCollectionTuple first =
        apply("match in memory", input, ParDo.of(new MatchEachRow(plan)).withSideInputs(views));
    if (!plan.defersMisses()) {
      return first;
    }
    PCollectionTuple second = matchInBatches(first.get(StreamOutputs.MISSING));
    return PCollectionTuple.of(StreamOutputs.MATCHED, flatten(StreamOutputs.MATCHED, first, second))
        .and(StreamOutputs.MISSING, second.get(StreamOutputs.MISSING))
        .and(StreamOutputs.ERRORS, flatten(StreamOutputs.ERRORS, first, second));
  }

  private PCollectionTuple matchInBatches(PCollection<Row> rows) {
    MatchRule rule = plan.join().rule();
    int[] key = rule.equalities().isEmpty() ? rule.inputColumns() : rule.inputKeys().positions();
    return apply(
        "match in batches",
        rows.apply("shard", WithKeys.of((Row row) -> shard(row, key)))
            .setCoder(KvCoder.of(VarIntCoder.of(), rows.getCoder())),
        ParDo.of(new MatchInBatches(plan, rows.getCoder())));
  }

  /** Rows with one key meet in one cache. No result depends on that. */
  private static int shard(Row row, int[] key) {
    long hash = 0;
    for (int field : key) {
      hash = Bytes.mix(hash + Arrays.deepHashCode(new Object[] {row.getValue(field)}));
    }
    return Math.floorMod(hash, SHARDS);
  }

  private <T> PCollectionTuple apply(
      String name, PCollection<T> input, ParDo.SingleOutput<T, Row> parDo) {
    PCollectionTuple outputs =
        input.apply(
            name,
            parDo.withOutputTags(
                StreamOutputs.MATCHED,
                TupleTagList.of(StreamOutputs.MISSING).and(StreamOutputs.ERRORS)));
    outputs.get(StreamOutputs.MATCHED).setRowSchema(plan.matched().schema());
    outputs.get(StreamOutputs.MISSING).setRowSchema(plan.input().schema());
    outputs.get(StreamOutputs.ERRORS).setRowSchema(plan.errors().schema());
    return outputs;
  }

  private static PCollection<Row> flatten(
      TupleTag<Row> output, PCollectionTuple first, PCollectionTuple second) {
    return PCollectionList.of(first.get(output))
        .and(second.get(output))
        .apply("flatten " + output.getId(), Flatten.pCollections())
        .setRowSchema(first.get(output).getSchema());
  }
}
