package dev.keyway.expression.derive;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.expression.Computation;
import dev.keyway.expression.syntax.Parser;
import dev.keyway.expression.window.Windows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns that one step computes for each row. Every expression sees the row as it came in.
 * Immutable.
 */
public final class Derivation implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Schema input;
  private final List<Computation> computations;
  private transient volatile @Nullable DerivationPlan planned;

  private Derivation(Schema input, List<Computation> computations) {
    this.input = input;
    this.computations = computations;
  }

  /** Reads each column's expression. Throws {@code invalid} if one is wrong. */
  public static Derivation parse(Schema input, Map<String, String> columns, Variables variables) {
    List<Computation> computations = new ArrayList<>();
    columns.forEach(
        (name, sql) -> {
          try {
            computations.add(new Computation(name, sql, Parser.parse(sql, variables)));
          } catch (KeywayException e) {
            throw e.in("\"" + name + "\"");
          }
        });
    Derivation derivation = new Derivation(input, computations);
    derivation.plan();
    return derivation;
  }

  /** The input's columns, some perhaps replaced, and then the new ones. */
  public Schema output() {
    return plan().output();
  }

  /** The windows that rows must pass before {@link #apply}; there may be none. */
  public Windows windows() {
    return plan().windows();
  }

  /** Computes the columns. */
  public Batch apply(Batch rows, Rejects rejects) {
    return plan().apply(rows, rejects);
  }

  private DerivationPlan plan() {
    DerivationPlan plan = planned;
    if (plan == null) {
      plan = new DerivationPlan(input, computations);
      planned = plan;
    }
    return plan;
  }
}
