package dev.keyway.pipeline.step;

import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.lookup.OrderBy;
import dev.keyway.match.Order;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.UndeclaredOrder;
import java.util.List;

/** What the steps that order rows share. */
final class Ordering {
  /** A list of {@code column [asc|desc] [nulls first|last]}. */
  static final Shape SHAPE = new Shape.ListOf(Shape.TEXT);

  private Ordering() {}

  /** Reads such a list. NULL comes last unless it says otherwise. */
  static RowOrder read(ConfigNode setting, StepContext context) {
    Schema input = context.input().schema();
    return new RowOrder(
        OrderBy.parseAll(context.scope().texts(setting)).stream()
            .map(
                by ->
                    new Order(
                        input.require(by.column(), "the input"),
                        by.descending(),
                        Boolean.TRUE.equals(by.nullsFirst())))
            .toList());
  }

  /** The same rows, with an {@link UndeclaredOrder} for each column of an order that needs one. */
  static Flow guarded(Flow rows, List<Order> order, StepContext context) {
    Flow guarded = rows;
    for (int column : order.stream().mapToInt(Order::column).distinct().toArray()) {
      if (rows.schema().type(column).isUndeclared()) {
        UndeclaredOrder guard = new UndeclaredOrder(column, rows.schema().field(column));
        guarded = guarded.apply(context.step(), guard, rows.schema());
        context.check(guard::check);
      }
    }
    return guarded;
  }
}
