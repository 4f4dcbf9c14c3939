package dev.keyway.expression;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Schema;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.syntax.AggregateCall;
import dev.keyway.expression.syntax.Syntax;

/** Says what the names and the aggregate functions of an expression mean. */
public interface NameScope {

  Node column(String name);

  /** The value of an aggregate function. */
  Node aggregate(AggregateCall call);

  /** The value of a function over a window. */
  default Node window(Syntax.Over call) {
    throw KeywayException.invalid(
        "a window function belongs in a derive step, outside any aggregate or window function; derive it as a column first");
  }

  /** The scope of one row. */
  static NameScope of(Schema input) {
    return new NameScope() {
      @Override
      public Node column(String name) {
        int position = input.indexOf(name);
        if (position < 0) {
          throw KeywayException.invalid(
              "no column %s. %s %s"
                  .formatted(
                      KeywayException.quote(name),
                      Names.suggest(name, input.names()),
                      Syntax.TEXT_HINT));
        }
        return new Node.Input(position, input.type(position), input.name(position));
      }

      @Override
      public Node aggregate(AggregateCall call) {
        throw KeywayException.invalid(
            call.function()
                + " works on many rows, so it belongs in an aggregate step, outside any other aggregate function");
      }
    };
  }
}
