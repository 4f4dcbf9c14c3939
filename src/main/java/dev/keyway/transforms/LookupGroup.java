package dev.keyway.transforms;

import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.lookup.JoinStrategy;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.MissingPolicy;
import dev.keyway.lookup.Reference;
import dev.keyway.transforms.row.Checks;
import dev.keyway.transforms.row.Packed;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.values.PCollection;

/**
 * Consecutive lookups of a chain, from blocks to blocks. If their references are measured while the
 * job runs, they are expanded both with shuffles and with side inputs, and the blocks take the way
 * that the size decides. The shuffled ones then pass through the DoFn that has the side inputs, so
 * that no Flatten keeps a runner from fusing it with what follows.
 *
 * <p>Where two ways part and meet again, Flink writes the blocks to disk once for each. One DoFn
 * that routed them would not help: each of a DoFn's outputs is a filter over all that it emits.
 *
 * @param insertsByTable whether the chain's lookups so far insert into each table that they use
 */
record LookupGroup(
    List<LookupSpec> lookups,
    Variables variables,
    MemoryLimit limit,
    Map<String, Boolean> insertsByTable) {
  /** One output of one lookup, or the rows that pass them all. */
  record Output(String lookup, String name) {
    static final Output MATCHED = new Output("matched", Flow.MAIN);

    @Override
    public String toString() {
      return (lookup + " " + name).strip();
    }
  }

  /**
   * What some lookups give.
   *
   * @param checks end once the limits on missing rows have been found to hold
   */
  record Result(Map<Output, Packed> outputs, List<PCollection<Void>> checks) {
    static final Result NONE = new Result(Map.of(), List.of());
  }

  String name() {
    return lookups.get(0).step().name();
  }

  Result apply(Packed input) {
    PackedReferences references = PackedReferences.of(this);
    if (references == null || !lookups.get(0).isMeasured()) {
      return new LookupGraph(this, name(), null, references).expand(input, Result.NONE);
    }
    MemoryLimit.Verdict verdict = limit.weigh(name(), references.blocks());
    String ofReferences = name() + " references";
    String ofRows = name() + " rows";
    Result shuffled =
        new LookupGraph(
                this,
                name() + " by cogroup",
                JoinStrategy.COGROUP,
                references.with(verdict.otherwise(ofReferences, references.blocks())))
            .expand(input.with(verdict.otherwise(ofRows, input.blocks())), Result.NONE);
    return new LookupGraph(
            this,
            name() + " by side input",
            JoinStrategy.SIDE_INPUT,
            references.with(verdict.ifFits(ofReferences, references.blocks())))
        .expand(input.with(verdict.ifFits(ofRows, input.blocks())), shuffled);
  }

  /** Refuses a lookup whose result would depend on how far another has got with its inserts. */
  void checkFresh(Reference reference, MissingPolicy missing) {
    DatabaseSource source = reference.database();
    String table = source == null ? null : source.tableId();
    boolean inserts = missing == MissingPolicy.INSERT;
    Checks.that(
        table == null || insertsByTable.computeIfAbsent(table, absent -> inserts) == inserts,
        "one lookup inserts into "
            + reference.name()
            + " and another only reads it, so its keys would be stale; let both insert");
  }

  /** The settings of the lookups in one target. */
  List<LookupSettings> users(LookupSpec.Target target) {
    return lookups.stream()
        .filter(lookup -> lookup.target().equals(target))
        .map(LookupSpec::checkedSettings)
        .toList();
  }
}
