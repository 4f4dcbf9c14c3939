package dev.keyway.transforms;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.transforms.row.Checks;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;

/** The outputs of a {@link Lookup} or a {@link LookupChain}, each with its schema set. */
public final class LookupResult implements POutput {
  private final PCollection<Row> matched;
  private final Map<String, PCollection<Row>> missing;
  private final Map<String, PCollection<Row>> errors;
  private final Map<TupleTag<?>, PValue> tagged = new LinkedHashMap<>();

  /** The maps are by the lookups' names. */
  LookupResult(
      PCollection<Row> matched,
      Map<String, PCollection<Row>> missing,
      Map<String, PCollection<Row>> errors) {
    this.matched = matched;
    this.missing = missing;
    this.errors = errors;
    tagged.put(new TupleTag<>("matched"), matched);
    missing.forEach((name, rows) -> tagged.put(new TupleTag<>(name + " missing"), rows));
    errors.forEach((name, rows) -> tagged.put(new TupleTag<>(name + " errors"), rows));
  }

  /**
   * The rows that go on: the input's fields, then the taken columns. They include those that {@link
   * Missing#KEEP} kept and those that {@link Missing#INSERT} gave a member.
   */
  public PCollection<Row> matched() {
    return matched;
  }

  /** The rows with no match, as they came in, of the one lookup with {@link Missing#REDIRECT}. */
  public PCollection<Row> missing() {
    return missing(only(missing, "missing"));
  }

  /**
   * The rows with no match of the lookup with this {@link Lookup#withName name}, as they reached
   * it.
   */
  public PCollection<Row> missing(String lookup) {
    return named(missing, lookup, "withMissing(Missing.REDIRECT)");
  }

  /**
   * The rows that failed, as they came in and with a field {@code error}, of the one lookup with
   * {@link Lookup#withErrorsRedirected}.
   */
  public PCollection<Row> errors() {
    return errors(only(errors, "errors"));
  }

  /** The rows that failed in the lookup with this {@link Lookup#withName name}. */
  public PCollection<Row> errors(String lookup) {
    return named(errors, lookup, "withErrorsRedirected()");
  }

  /** Changes each output, given a name that is its own. */
  LookupResult map(BiFunction<String, PCollection<Row>, PCollection<Row>> change) {
    Map<String, PCollection<Row>> newMissing = new LinkedHashMap<>(missing);
    Map<String, PCollection<Row>> newErrors = new LinkedHashMap<>(errors);
    newMissing.replaceAll((name, rows) -> change.apply(name + " missing", rows));
    newErrors.replaceAll((name, rows) -> change.apply(name + " errors", rows));
    return new LookupResult(change.apply("matched", matched), newMissing, newErrors);
  }

  private static String only(Map<String, PCollection<Row>> outputs, String method) {
    Checks.that(
        outputs.size() <= 1,
        "several lookups have that output; call "
            + method
            + "(name) with one of "
            + outputs.keySet());
    return outputs.keySet().stream().findFirst().orElse(LookupChain.DEFAULT_NAME);
  }

  private static PCollection<Row> named(
      Map<String, PCollection<Row>> outputs, String lookup, String call) {
    PCollection<Row> rows = outputs.get(lookup);
    if (rows == null) {
      throw KeywayException.invalid(
          "no lookup called "
              + KeywayException.quote(lookup)
              + " has that output, which needs "
              + call
              + (outputs.isEmpty() ? "" : ". " + Names.suggest(lookup, outputs.keySet())));
    }
    return rows;
  }

  @Override
  public Pipeline getPipeline() {
    return matched.getPipeline();
  }

  @Override
  public Map<TupleTag<?>, PValue> expand() {
    return Collections.unmodifiableMap(tagged);
  }

  @Override
  public void finishSpecifyingOutput(
      String transformName, PInput input, PTransform<?, ?> transform) {}
}
