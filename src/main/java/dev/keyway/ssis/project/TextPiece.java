package dev.keyway.ssis.project;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.project.Meaning.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of the pieces that an expression joins into text: a literal, a variable of the pipeline, or a
 * value that has to be computed.
 *
 * @param text a literal, or a variable's stored value
 * @param syntax the piece without any cast to text around it
 * @param type that of {@code syntax}
 */
record TextPiece(
    String text, @Nullable Slot slot, SsisSyntax syntax, TaskScope scope, DataType type) {

  static List<TextPiece> of(SsisSyntax syntax, TaskScope scope) {
    List<TextPiece> pieces = new ArrayList<>();
    split(syntax, scope, scope.known(), pieces);
    return pieces;
  }

  /** Adds the pieces of an expression, and returns whether its value is text. */
  private static boolean split(
      SsisSyntax syntax, TaskScope scope, Condition known, List<TextPiece> pieces) {
    int start = pieces.size();
    if (start > ExpressionTranslator.MOST_TERMS) {
      throw ExpressionTranslator.tooLarge();
    }
    if (syntax instanceof SsisSyntax.Text text) {
      pieces.add(new TextPiece(text.value(), null, syntax, scope, DataType.TEXT));
      return true;
    }
    if (syntax instanceof SsisSyntax.Constant constant && constant.sql().type().is(Kind.INT)) {
      String digits = constant.sql().text();
      pieces.add(new TextPiece(digits, null, new SsisSyntax.Text(digits), scope, DataType.INT));
      return false;
    }
    if (syntax instanceof SsisSyntax.Cast cast && cast.type().is(Kind.TEXT)) {
      split(cast.operand(), scope, known, pieces);
      return true;
    }
    if (syntax instanceof SsisSyntax.Binary sum
        && sum.operator().equals("+")
        && split(sum.left(), scope, known, pieces)
        && split(sum.right(), scope, known, pieces)) {
      return true;
    }
    Optional<Condition> choice = known.isAlways() ? Optional.empty() : choice(syntax, scope);
    if (choice.filter(open -> known.implies(open) || known.implies(open.not())).isPresent()) {
      return chosen(syntax, scope, known, known.implies(choice.get()), pieces);
    }
    if (syntax instanceof SsisSyntax.VariableReference reference) {
      Variable variable = scope.variable(reference.name());
      Meaning meaning = scope.meaning(variable);
      if (meaning instanceof Slot slot) {
        pieces.add(new TextPiece(variable.value(), slot, syntax, scope, variable.type()));
        return variable.type().is(Kind.TEXT);
      }
      if (meaning instanceof Meaning.Formula formula) {
        boolean isText =
            split(formula.syntax(), formula.scope().reportingTo(scope.remarks()), known, pieces);
        TextPiece first = pieces.get(start);
        if (variable.type().is(Kind.TEXT) || (!isText && first.type.is(variable.type().kind()))) {
          return variable.type().is(Kind.TEXT);
        }
      }
    }
    pieces.subList(start, pieces.size()).clear();
    DataType type = ExpressionTranslator.translate(syntax, scope.reportingTo(new Remarks())).type();
    pieces.add(new TextPiece("", null, syntax, scope, type));
    return type.is(Kind.TEXT);
  }

  /** The condition by which it is one of two things, if there is one. */
  Optional<Condition> choice() {
    return choice(syntax, scope);
  }

  private static Optional<Condition> choice(SsisSyntax syntax, TaskScope scope) {
    if (syntax instanceof SsisSyntax.Conditional conditional) {
      return Optional.of(Condition.of(conditional.condition(), scope));
    }
    return meaningOfChoice(syntax, scope).map(Meaning.Choice::condition);
  }

  private static Optional<Meaning.Choice> meaningOfChoice(SsisSyntax syntax, TaskScope scope) {
    return syntax instanceof SsisSyntax.VariableReference reference
            && scope.meaning(scope.variable(reference.name())) instanceof Meaning.Choice choice
        ? Optional.of(choice)
        : Optional.empty();
  }

  private static boolean chosen(
      SsisSyntax syntax, TaskScope scope, Condition known, boolean holds, List<TextPiece> pieces) {
    if (syntax instanceof SsisSyntax.Conditional conditional) {
      return split(holds ? conditional.whenTrue() : conditional.whenFalse(), scope, known, pieces);
    }
    Meaning.Choice choice = meaningOfChoice(syntax, scope).orElseThrow();
    return split(syntax, scope.at(holds ? choice.then() : choice.otherwise()), known, pieces);
  }

  boolean isLiteral() {
    return syntax instanceof SsisSyntax.Text;
  }

  /** Whether it is a parameter whose default is the variable's stored value. */
  boolean isStored() {
    return slot != null && slot.origin() == Meaning.Origin.STORED;
  }

  /** The name of the variable that has its value, which is computed if it has to be. */
  String name(String label) {
    return slot != null
        ? slot.name()
        : scope
            .compute(label, own -> ExpressionTranslator.translate(syntax, scope.reportingTo(own)))
            .name();
  }

  /** The text that some pieces make together. */
  static SqlExpression joined(List<TextPiece> pieces, Remarks remarks) {
    return pieces.stream()
        .map(
            piece ->
                ExpressionTranslator.translate(
                    new SsisSyntax.Cast(DataType.TEXT, piece.syntax),
                    piece.scope.reportingTo(remarks)))
        .reduce((left, right) -> left.infix("||", SqlExpression.SUM, right, DataType.TEXT))
        .orElseThrow();
  }
}
