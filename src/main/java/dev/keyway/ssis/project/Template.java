package dev.keyway.ssis.project;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.project.Meaning.Slot;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Turns an expression that joins text and variables into a setting with {@code ${name}}, or into
 * SQL with {@code :name}. What computes more than that is worked out before its task, in a variable
 * that is named after a label.
 */
public final class Template {
  private Template() {}

  /** A path with forward slashes. */
  public static String path(String label, SsisSyntax syntax, TaskScope scope) {
    return scope.shortened(
        ConnectionManager.slashed(filled(label, syntax, scope, Template::slashed)));
  }

  /** Any other text. */
  public static String text(String label, SsisSyntax syntax, TaskScope scope) {
    return filled(label, syntax, scope, value -> value);
  }

  /** A variable with something that is made of all the text. */
  public static String computed(
      String label, SsisSyntax syntax, TaskScope scope, UnaryOperator<SqlExpression> finish) {
    List<TextPiece> pieces = TextPiece.of(syntax, scope);
    return "${"
        + scope.compute(label, own -> finish.apply(TextPiece.joined(pieces, own))).name()
        + "}";
  }

  /** Whether the last piece of the text is one that the expression spells out. */
  public static boolean endsInLiteral(SsisSyntax syntax, TaskScope scope) {
    List<TextPiece> pieces = TextPiece.of(syntax, scope.reportingTo(new Remarks()));
    return pieces.get(pieces.size() - 1).isLiteral();
  }

  /**
   * The name of the file at the end of a path, if the expression spells it out. A variable whose
   * stored value ends in a slash is taken to be a folder.
   */
  public static Optional<String> fileName(SsisSyntax path, TaskScope scope) {
    String text =
        TextPiece.of(path, scope.reportingTo(new Remarks())).stream()
            .map(
                piece ->
                    piece.isLiteral()
                        ? piece.text()
                        : piece.text().matches(".*[\\\\/]") ? "/" : "?")
            .collect(Collectors.joining());
    return Optional.of(text.replaceFirst("(?s).*[\\\\/]", "")).filter(name -> !name.contains("?"));
  }

  /** A command line. A computed value must stand in double quotes, which keep it one argument. */
  public static String arguments(SsisSyntax syntax, TaskScope scope) {
    StringBuilder line = new StringBuilder();
    for (TextPiece piece : TextPiece.of(syntax, scope)) {
      if (!needsComputing(piece)) {
        line.append(plain(List.of(piece)));
        continue;
      }
      SqlExpression value = TextPiece.joined(List.of(piece), new Remarks());
      boolean isQuoted = line.chars().filter(letter -> letter == '"').count() % 2 == 1;
      if (value.text().contains("\"") || (!isQuoted && piece.type().is(Kind.TEXT))) {
        throw new Unsupported("where each of its arguments ends cannot be seen before it runs");
      }
      line.append("${")
          .append(scope.compute("argument", own -> TextPiece.joined(List.of(piece), own)).name())
          .append('}');
    }
    return line.toString();
  }

  /** One variable takes all from the first piece that must be computed to the last. */
  private static String filled(
      String label, SsisSyntax syntax, TaskScope scope, UnaryOperator<SqlExpression> finish) {
    List<TextPiece> pieces = TextPiece.of(syntax, scope);
    List<Boolean> computed = pieces.stream().map(Template::needsComputing).toList();
    int start = computed.indexOf(true);
    int end = computed.lastIndexOf(true) + 1;
    if (start < 0) {
      return plain(pieces);
    }
    Slot middle =
        scope.compute(
            label, own -> finish.apply(TextPiece.joined(pieces.subList(start, end), own)));
    return plain(pieces.subList(0, start))
        + "${"
        + middle.name()
        + "}"
        + plain(pieces.subList(end, pieces.size()));
  }

  /** Keyway would spell a date otherwise than SSIS does. */
  private static boolean needsComputing(TextPiece piece) {
    return !piece.isLiteral() && (piece.slot() == null || piece.type().hasDate());
  }

  private static String plain(List<TextPiece> pieces) {
    return pieces.stream()
        .map(
            piece ->
                piece.isLiteral() ? Passwords.refuseIn(piece.text()) : "${" + piece.name("") + "}")
        .collect(Collectors.joining());
  }

  private static SqlExpression slashed(SqlExpression path) {
    return SqlExpression.call(
        "REPLACE", DataType.TEXT, path, SqlExpression.string("\\"), SqlExpression.string("/"));
  }

  /** A variable's value where SQL has a parameter. */
  public static String binding(String reference, TaskScope scope) {
    Variable variable = scope.variable(reference);
    return binding(
        variable.name(), new SsisSyntax.VariableReference(reference), variable.type(), scope);
  }

  /** The same for the text that an expression gives. */
  public static String binding(String label, SsisSyntax syntax, TaskScope scope) {
    return binding(label, syntax, DataType.TEXT, scope);
  }

  private static String binding(String label, SsisSyntax syntax, DataType type, TaskScope scope) {
    List<TextPiece> pieces = TextPiece.of(syntax, scope);
    TextPiece first = pieces.get(0);
    if (pieces.size() > 1 || !first.type().is(type.kind())) {
      return ":" + new TextPiece("", null, syntax, scope, type).name(label);
    }
    if (!first.isLiteral()) {
      return ":" + first.name(label);
    }
    return first.type().is(Kind.TEXT) ? SqlExpression.string(first.text()).text() : first.text();
  }

  /** The condition on which the text of some SQL depends, unless the scope has decided it. */
  public static Optional<Condition> choiceOfSql(SsisSyntax syntax, TaskScope scope) {
    return new SqlTemplate(syntax, scope.reportingTo(new Remarks())).choice();
  }

  /** The SQL that the expression builds, with its values bound instead of spliced. */
  public static String sql(SsisSyntax syntax, TaskScope scope) {
    if (syntax instanceof SsisSyntax.VariableReference reference) {
      Variable variable = scope.variable(reference.name());
      if (variable.expression().isBlank() && !scope.assigned().containsKey(variable)) {
        return variable.value();
      }
    }
    return new SqlTemplate(syntax, scope).sql();
  }
}
