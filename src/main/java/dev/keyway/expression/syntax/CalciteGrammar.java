package dev.keyway.expression.syntax;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.expression.syntax.Outline.Piece;
import dev.keyway.expression.syntax.Syntax.Call;
import dev.keyway.expression.syntax.Syntax.Fixed;
import dev.keyway.expression.syntax.Syntax.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.jspecify.annotations.Nullable;

/** Parses an {@link Outline}. The only class that touches Calcite. */
final class CalciteGrammar {
  private static final int DEEPEST_TREE = 200;
  private static final int LARGEST_TREE = 200_000;
  private static final Set<String> CHAINS = Set.of("AND", "OR", "||");

  private final Tokens tokens;
  private final List<Piece> pieces;
  private int size;

  CalciteGrammar(Tokens tokens, List<Piece> pieces) {
    this.tokens = tokens;
    this.pieces = pieces;
  }

  Syntax parse() {
    String outline = pieces.stream().map(Piece::text).collect(Collectors.joining("\n"));
    SqlParser.Config config = SqlParser.config().withConformance(SqlConformanceEnum.LENIENT);
    try {
      return convert(SqlParser.create(outline, config).parseExpression(), 0);
    } catch (SqlParseException e) {
      Token token = tokenAt(e.getPos());
      throw tokens.mistake(
          token, "this is not valid SQL near " + KeywayException.quote(token.text()));
    }
  }

  private Token tokenAt(@Nullable SqlParserPos place) {
    int line = place == null ? 1 : place.getLineNum();
    return pieces.get(Math.max(0, Math.min(line, pieces.size()) - 1)).token();
  }

  private Syntax meaning(String placeholder) {
    return requireNonNull(pieces.get(Integer.parseInt(placeholder.substring(1))).meaning());
  }

  private Syntax convert(SqlNode node, int depth) {
    Token token = tokenAt(node.getParserPosition());
    if (++size > LARGEST_TREE) {
      throw tokens.mistake(
          token,
          "an expression may have 200,000 parts; derive the value after CASE in an earlier step");
    }
    if (depth > DEEPEST_TREE) {
      throw tokens.mistake(
          token, "operations may nest 200 deep; derive a part of this in an earlier step");
    }
    if (node instanceof SqlIdentifier placeholder) {
      return meaning(placeholder.getSimple());
    }
    if (node instanceof SqlLiteral implied) {
      return Fixed.text(implied.toValue(), token.position());
    }
    if (!(node instanceof SqlCall call)) {
      throw tokens.mistake(token, "expected one value here, not a list");
    }
    String name = call.getOperator().getName();
    List<Syntax> operands = new ArrayList<>();
    for (SqlNode operand : operands(call)) {
      operands.add(convert(operand, depth + 1));
    }
    if (call.getOperator() instanceof SqlUnresolvedFunction
        && meaning(name) instanceof Call named) {
      Call function = new Call(named.name(), operands, named.position());
      return call.getFunctionQuantifier() == null
          ? function
          : new Operation("DISTINCT", List.of(function), named.position());
    }
    if (call.getKind() == SqlKind.ITEM && operands.get(1) instanceof Call postfix) {
      List<Syntax> arguments = List.of(operands.get(0), postfix.arguments().get(0));
      return new Call(postfix.name(), arguments, postfix.position());
    }
    if (call.getKind() == SqlKind.ITEM && operands.get(1) instanceof Syntax.Over over) {
      return new Syntax.Over(operands.get(0), over.window(), operands.get(0).position());
    }
    if (call.getKind() == SqlKind.TRIM && operands.get(0) instanceof Fixed side) {
      String function =
          Map.of("LEADING", "LTRIM", "TRAILING", "RTRIM")
              .getOrDefault(requireNonNull(side.value().asText()), "BTRIM");
      return new Call(function, List.of(operands.get(2), operands.get(1)), token.position());
    }
    return name.equals("SUBSTRING")
        ? new Call(name, operands, token.position())
        : new Operation(name, operands, token.position());
  }

  /** A call's operands as one flat list. CASE gives conditions and results in turn, then ELSE. */
  private static List<SqlNode> operands(SqlCall call) {
    List<SqlNode> operands = new ArrayList<>();
    if (call instanceof SqlCase choice) {
      for (int i = 0; i < choice.getWhenOperands().size(); i++) {
        operands.add(choice.getWhenOperands().get(i));
        operands.add(choice.getThenOperands().get(i));
      }
      operands.add(requireNonNull(choice.getElseOperand()));
    } else if (CHAINS.contains(call.getOperator().getName())) {
      SqlNode left = call;
      while (left instanceof SqlCall link && link.getOperator().equals(call.getOperator())) {
        operands.add(link.operand(1));
        left = link.operand(0);
      }
      operands.add(left);
      Collections.reverse(operands);
    } else {
      for (SqlNode operand : call.getOperandList()) {
        operands.addAll(operand instanceof SqlNodeList list ? list : List.of(operand));
      }
    }
    return operands;
  }
}
