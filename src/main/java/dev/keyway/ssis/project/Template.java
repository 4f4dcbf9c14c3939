package dev.keyway.ssis.project;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.project.Meaning.Origin;
import dev.keyway.ssis.project.Meaning.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns an expression that joins text and variables into a setting with {@code ${name}}, or into
 * SQL with {@code :name}. A variable that computes more than that is worked out before its task.
 */
public final class Template {
  private final Use use;
  private int terms;

  private enum Use {
    SQL,
    SETTING,
    PATH
  }

  /** Literal text, or with a slot the value of a variable. */
  private record Part(String text, @Nullable Slot slot, DataType type, boolean isText) {
    static Part literal(String text) {
      return new Part(text, null, DataType.TEXT, true);
    }
  }

  private Template(Use use) {
    this.use = use;
  }

  /**
   * A path with forward slashes. If it has to be computed, its variable is named after the label.
   */
  public static String path(String label, SsisSyntax syntax, TaskScope scope) {
    return scope.shortened(
        ConnectionManager.slashed(new Template(Use.PATH).joinedOrComputed(label, syntax, scope)));
  }

  /** Any other text. If it has to be computed, its variable is named after the label. */
  public static String text(String label, SsisSyntax syntax, TaskScope scope) {
    return new Template(Use.SETTING).joinedOrComputed(label, syntax, scope);
  }

  private String joinedOrComputed(String label, SsisSyntax syntax, TaskScope scope) {
    return joined(syntax, scope)
        .orElseGet(() -> "${" + scope.compute(label, syntax, use == Use.PATH).name() + "}");
  }

  /** A table's name or a sheet's name; empty if the expression computes it. */
  public static Optional<String> setting(SsisSyntax syntax, TaskScope scope) {
    return new Template(Use.SETTING).joined(syntax, scope);
  }

  private Optional<String> joined(SsisSyntax syntax, TaskScope scope) {
    return parts(syntax, scope)
        .map(
            parts -> {
              StringBuilder text = new StringBuilder();
              for (Part part : parts) {
                Slot slot = part.slot();
                text.append(
                    slot == null ? Passwords.refuseIn(part.text()) : "${" + slot.name() + "}");
              }
              return text.toString();
            });
  }

  /** A variable's value where SQL has a parameter. */
  public static String binding(String reference, TaskScope scope) {
    Variable variable = scope.variable(reference);
    List<Part> parts = new Template(Use.SQL).variable(variable, scope);
    if (parts.size() != 1) {
      return ":"
          + scope
              .compute(variable.name(), new SsisSyntax.VariableReference(reference), false)
              .name();
    }
    Part part = parts.get(0);
    Slot slot = part.slot();
    if (slot != null) {
      return ":" + slot.name();
    }
    return part.isText() ? SqlExpression.string(part.text()).text() : part.text();
  }

  /** The SQL that the expression builds, with its values bound instead of spliced. */
  public static String sql(SsisSyntax syntax, TaskScope scope) {
    if (syntax instanceof SsisSyntax.VariableReference reference) {
      Variable variable = scope.variable(reference.name());
      if (variable.expression().isBlank() && !scope.assigned().containsKey(variable)) {
        return variable.value();
      }
    }
    List<Part> parts =
        new Template(Use.SQL).parts(syntax, scope).orElseThrow(Template::notBindable);
    StringBuilder sql = new StringBuilder();
    boolean quoteTaken = false;
    for (int i = 0; i < parts.size(); i++) {
      Part part = parts.get(i);
      Slot slot = part.slot();
      Part following = i + 1 < parts.size() ? parts.get(i + 1) : Part.literal(" ");
      String after = following.slot() == null ? following.text() + " " : "_";
      if (slot == null) {
        sql.append(part.text().substring(quoteTaken ? 1 : 0));
        quoteTaken = false;
      } else if (opensString(sql) && after.startsWith("'") && !after.startsWith("''")) {
        sql.setLength(sql.length() - (sql.toString().matches("(?s).*\\WN'") ? 2 : 1));
        sql.append(':').append(slot.name());
        quoteTaken = true;
      } else if (part.type().isNumber() && standsAlone(sql, after)) {
        sql.append(':').append(slot.name());
      } else if (slot.origin() == Origin.STORED) {
        scope
            .remarks()
            .note(
                "The stored value of "
                    + slot.name()
                    + " is written into the SQL, where it cannot be bound.");
        sql.append(part.text());
      } else {
        throw notBindable();
      }
    }
    return sql.toString();
  }

  private static boolean opensString(StringBuilder sql) {
    String text = sql.toString();
    return text.endsWith("'")
        && !text.endsWith("''")
        && SqlText.code(text.substring(0, text.length() - 1) + "?").endsWith("?");
  }

  private static boolean standsAlone(StringBuilder sql, String after) {
    return SqlText.code(sql + "?").matches("(?s).*[\\s=<>(,+*/-]\\?")
        && !sql.toString().matches("(?is).*\\btop\\s*")
        && after.matches("(?s)[\\s),;+*/-].*");
  }

  private static Unsupported notBindable() {
    return new Unsupported("its SQL is built at run time in a way that parameters cannot express");
  }

  private Optional<List<Part>> parts(SsisSyntax syntax, TaskScope scope) {
    if (++terms > ExpressionTranslator.MOST_TERMS) {
      throw ExpressionTranslator.tooLarge();
    }
    if (syntax instanceof SsisSyntax.Text text) {
      return Optional.of(List.of(Part.literal(text.value())));
    }
    if (syntax instanceof SsisSyntax.Constant constant && constant.sql().type().is(Kind.INT)) {
      return Optional.of(List.of(new Part(constant.sql().text(), null, DataType.INT, false)));
    }
    if (syntax instanceof SsisSyntax.VariableReference reference) {
      return Optional.of(variable(scope.variable(reference.name()), scope));
    }
    if (syntax instanceof SsisSyntax.Cast cast && cast.type().is(Kind.TEXT)) {
      return parts(cast.operand(), scope)
          .filter(
              parts -> use == Use.SQL || parts.stream().noneMatch(part -> part.type().hasDate()))
          .map(parts -> parts.stream().map(Template::asText).toList());
    }
    if (syntax instanceof SsisSyntax.Binary sum && sum.operator().equals("+")) {
      Optional<List<Part>> left = parts(sum.left(), scope);
      Optional<List<Part>> right = left.isEmpty() ? left : parts(sum.right(), scope);
      if (left.isPresent() && right.isPresent()) {
        List<Part> parts = new ArrayList<>(left.get());
        parts.addAll(right.get());
        return parts.stream().allMatch(Part::isText) ? Optional.of(parts) : Optional.empty();
      }
    }
    return Optional.empty();
  }

  private static Part asText(Part part) {
    return new Part(part.text(), part.slot(), part.type(), true);
  }

  private List<Part> variable(Variable variable, TaskScope scope) {
    Meaning meaning = scope.meaning(variable);
    if (meaning instanceof Meaning.Formula formula) {
      Remarks attempt = new Remarks();
      Optional<List<Part>> parts = parts(formula.syntax(), formula.scope().reportingTo(attempt));
      if (parts.isPresent()) {
        scope.remarks().addAll(attempt);
        return parts.get();
      }
    }
    Slot slot =
        meaning instanceof Slot known
            ? known
            : scope.compute(
                variable.name(),
                new SsisSyntax.VariableReference(variable.fullName()),
                use == Use.PATH);
    DataType type = variable.type();
    return List.of(new Part(variable.value(), slot, type, type.is(Kind.TEXT)));
  }
}
