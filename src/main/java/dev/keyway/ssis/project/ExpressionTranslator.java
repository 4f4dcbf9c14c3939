package dev.keyway.ssis.project;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.Casts;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.FunctionCall;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Translates one SSIS expression into Keyway's SQL with the same meaning, or refuses it. */
public final class ExpressionTranslator {
  /** Bounds the work, and the stack, when variables expand into each other. */
  static final int MOST_TERMS = 2000;

  private final Function<String, FlowColumn> columns;
  private final Casts casts;

  /** The terms that an ISNULL around the current one has shown not to be NULL. */
  private final List<SsisSyntax> guarded = new ArrayList<>();

  private int terms;

  private ExpressionTranslator(Function<String, FlowColumn> columns, Casts casts) {
    this.columns = columns;
    this.casts = casts;
  }

  public static SqlExpression translate(
      String text, Function<String, FlowColumn> columns, TaskScope scope, Casts casts) {
    return new ExpressionTranslator(columns, casts).sql(ExpressionParser.parse(text), scope);
  }

  /** Translates an expression of the control flow, which has variables and no columns. */
  static SqlExpression translate(SsisSyntax syntax, TaskScope scope) {
    Function<String, FlowColumn> none =
        name -> {
          throw new Unsupported("an expression outside a data flow names a column");
        };
    return new ExpressionTranslator(none, Casts.strict(scope.locale(), scope.remarks()))
        .sql(syntax, scope);
  }

  static Unsupported tooLarge() {
    return new Unsupported(
        "an expression has more than " + MOST_TERMS + " terms, or a variable that uses itself");
  }

  private SqlExpression sql(SsisSyntax syntax, TaskScope scope) {
    if (++terms > MOST_TERMS) {
      throw tooLarge();
    }
    if (syntax instanceof SsisSyntax.Text text) {
      return SqlExpression.string(Passwords.refuseIn(text.value()));
    } else if (syntax instanceof SsisSyntax.Constant constant) {
      return constant.sql();
    } else if (syntax instanceof SsisSyntax.ColumnReference column) {
      SqlExpression value = SqlExpression.column(columns.apply(column.id()));
      return guarded.contains(column) ? SqlExpression.constant(value.text(), value.type()) : value;
    } else if (syntax instanceof SsisSyntax.VariableReference variable) {
      return variable(variable.name(), scope);
    } else if (syntax instanceof SsisSyntax.Unary unary) {
      return unary(unary.operator(), sql(unary.operand(), scope));
    } else if (syntax instanceof SsisSyntax.Binary binary) {
      SqlExpression left = sql(binary.left(), scope);
      boolean logical = binary.operator().matches("&&|\\|\\|");
      SqlExpression right =
          logical
              ? where(binary.left(), binary.operator().equals("&&"), binary.right(), scope)
              : sql(binary.right(), scope);
      return binary(binary.operator(), left, right);
    } else if (syntax instanceof SsisSyntax.Conditional conditional) {
      return conditional(conditional, scope);
    } else if (syntax instanceof SsisSyntax.Cast cast) {
      return casts.convert(sql(cast.operand(), scope), cast.type());
    }
    SsisSyntax.Call call = (SsisSyntax.Call) syntax;
    if (call.function().equals("GETDATE") && call.arguments().isEmpty()) {
      return SqlExpression.constant(":" + scope.localStart().name(), DataType.TIMESTAMP);
    }
    List<SqlExpression> arguments = new ArrayList<>();
    for (SsisSyntax argument : call.arguments()) {
      arguments.add(sql(argument, scope));
    }
    return new FunctionCall(call.function(), arguments, casts).translate();
  }

  /** Translates a term that matters only where the condition has the given outcome. */
  private SqlExpression where(
      SsisSyntax condition, boolean outcome, SsisSyntax term, TaskScope scope) {
    int before = guarded.size();
    guard(condition, outcome);
    SqlExpression sql = sql(term, scope);
    guarded.subList(before, guarded.size()).clear();
    return sql;
  }

  private void guard(SsisSyntax condition, boolean outcome) {
    if (condition instanceof SsisSyntax.Call call && call.function().equals("ISNULL") && !outcome) {
      guarded.addAll(call.arguments());
    } else if (condition instanceof SsisSyntax.Unary unary && unary.operator().equals("!")) {
      guard(unary.operand(), !outcome);
    } else if (condition instanceof SsisSyntax.Binary both
        && both.operator().equals(outcome ? "&&" : "||")) {
      guard(both.left(), outcome);
      guard(both.right(), outcome);
    }
  }

  private SqlExpression variable(String name, TaskScope scope) {
    Variable variable = scope.variable(name);
    Meaning meaning = scope.meaning(variable);
    if (meaning instanceof Meaning.Formula formula) {
      SqlExpression value = sql(formula.syntax(), formula.scope().reportingTo(scope.remarks()));
      return value.type().kind() == variable.type().kind()
          ? value
          : casts.convert(value, variable.type());
    }
    if (meaning instanceof Meaning.Choice choice) {
      SsisSyntax same = new SsisSyntax.VariableReference(name);
      scope.remarks().addAll(choice.condition().remarks());
      return SqlExpression.choice(
          choice.condition().sql(),
          sql(same, scope.at(choice.then())),
          sql(same, scope.at(choice.otherwise())));
    }
    if (meaning instanceof Meaning.Latest latest) {
      List<SqlExpression> values = new ArrayList<>();
      latest.slots().forEach(slot -> values.add(slot(slot.get(), variable)));
      values.add(sql(new SsisSyntax.VariableReference(name), scope.at(latest.before())));
      return SqlExpression.call("COALESCE", variable.type(), values.toArray(SqlExpression[]::new));
    }
    return slot((Meaning.Slot) meaning, variable);
  }

  private static SqlExpression slot(Meaning.Slot slot, Variable variable) {
    // A query's value has its column's type, and T-SQL has no column for TRUE but a number.
    boolean mayBeNumber = slot.origin() == Meaning.Origin.RUN && variable.type().is(Kind.BOOLEAN);
    return SqlExpression.constant(
        mayBeNumber ? "CAST(:" + slot.name() + " AS BOOLEAN)" : ":" + slot.name(), variable.type());
  }

  private static SqlExpression unary(String operator, SqlExpression operand) {
    require(
        switch (operator) {
          case "!" -> operand.type().is(Kind.BOOLEAN);
          case "~" -> operand.type().is(Kind.INT);
          default -> operand.type().isNumber();
        },
        operator);
    return switch (operator) {
      case "!" -> operand.not();
      case "~" -> SqlExpression.integer(-1).infix("-", SqlExpression.SUM, operand, DataType.INT);
      case "-" ->
          new SqlExpression(
              "-" + operand.within(SqlExpression.ATOM),
              operand.type(),
              SqlExpression.SIGN,
              operand.nullable());
      default -> operand;
    };
  }

  private SqlExpression binary(String operator, SqlExpression left, SqlExpression right) {
    DataType a = left.type();
    DataType b = right.type();
    if (operator.equals("+") && a.is(Kind.TEXT) && b.is(Kind.TEXT)) {
      return left.infix("||", SqlExpression.SUM, right, DataType.text((long) a.size() + b.size()));
    }
    return switch (operator) {
      case "&&", "||" -> {
        require(a.is(Kind.BOOLEAN) && b.is(Kind.BOOLEAN), operator);
        yield operator.equals("&&") ? left.and(right) : left.or(right);
      }
      case "&", "|", "^" -> {
        require(a.is(Kind.INT) && b.is(Kind.INT), operator);
        String function = List.of("BITAND", "BITOR", "BITXOR").get("&|^".indexOf(operator));
        yield SqlExpression.call(function, DataType.INT, left, right);
      }
      case "+", "-", "*", "/", "%" -> arithmetic(operator, left, right);
      default -> comparison(operator, left, right);
    };
  }

  private SqlExpression arithmetic(String operator, SqlExpression left, SqlExpression right) {
    require(left.type().isNumber() && right.type().isNumber(), operator);
    DataType type = DataType.of(DataType.wider(left.type(), right.type()).kind());
    if ("+-".contains(operator)) {
      return left.infix(operator, SqlExpression.SUM, right, type);
    }
    boolean lenient = casts.errorsIgnored() && !operator.equals("*");
    return left.infix(
        operator,
        SqlExpression.PRODUCT,
        lenient ? nullIf(right, SqlExpression.integer(0)) : right,
        type);
  }

  private SqlExpression comparison(String operator, SqlExpression left, SqlExpression right) {
    boolean equality = operator.equals("==") || operator.equals("!=");
    if (left.type().is(Kind.TEXT) && right.type().is(Kind.TEXT)) {
      casts.remarks().note(Remarks.TRAILING_SPACES);
      if (!equality) {
        casts.remarks().note("< and > order text by code point; SSIS used the package's locale.");
      }
    }
    SqlExpression a = alike(left, right, operator);
    SqlExpression b = alike(right, left, operator);
    String spelled = operator.replace("==", "=").replace("!=", "<>");
    return a.infix(spelled, SqlExpression.COMPARISON, b, DataType.BOOLEAN);
  }

  /** The value, converted as SSIS converts it to stand beside the other. */
  private SqlExpression alike(SqlExpression value, SqlExpression other, String operator) {
    DataType a = value.type();
    DataType b = other.type();
    if ((a.is(Kind.TEXT) && b.hasDate()) || (a.is(Kind.BOOLEAN) && b.isNumber())) {
      return casts.convert(value, b);
    }
    require(
        a.kind() == b.kind()
            || (a.isNumber() && (b.isNumber() || b.is(Kind.BOOLEAN)))
            || (a.hasDate() && (b.hasDate() || b.is(Kind.TEXT))),
        operator);
    return value;
  }

  private SqlExpression conditional(SsisSyntax.Conditional syntax, TaskScope scope) {
    SqlExpression condition = sql(syntax.condition(), scope);
    require(condition.type().is(Kind.BOOLEAN), "?:");
    SqlExpression first = where(syntax.condition(), true, syntax.whenTrue(), scope);
    SqlExpression second = where(syntax.condition(), false, syntax.whenFalse(), scope);
    SqlExpression whenTrue = alike(first, second, "?:");
    SqlExpression whenFalse = alike(second, first, "?:");
    if (condition.equals(whenFalse.test("IS NULL"))) {
      return SqlExpression.coalesce(whenFalse, whenTrue);
    }
    if (condition.equals(whenTrue.test("IS NOT NULL"))) {
      return SqlExpression.coalesce(whenTrue, whenFalse);
    }
    if (syntax.condition() instanceof SsisSyntax.Binary test
        && test.operator().equals("==")
        && test.left().equals(syntax.whenFalse())
        && whenTrue.equals(SqlExpression.nullOf(whenTrue.type()))) {
      SqlExpression blank = sql(test.right(), scope);
      if (!blank.nullable() && blank.type().kind() == whenFalse.type().kind()) {
        return nullIf(whenFalse, blank);
      }
    }
    return SqlExpression.choice(condition, whenTrue, whenFalse);
  }

  private static SqlExpression nullIf(SqlExpression value, SqlExpression blank) {
    return new SqlExpression(
        SqlExpression.call("NULLIF", value.type(), value, blank).text(),
        value.type(),
        SqlExpression.ATOM,
        true);
  }

  private static void require(boolean typesFit, String operator) {
    if (!typesFit) {
      throw new Unsupported("the operator " + operator + " is given types that it does not take");
    }
  }
}
