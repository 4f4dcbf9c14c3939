package dev.keyway.expression.function;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import dev.keyway.expression.eval.Texts;
import java.util.Arrays;

/** Functions that find one text in another. They are case-sensitive, and 0 means not found. */
enum SearchFunctions implements Builtin {
  POSITION("text, text"),
  CHARINDEX("text, text, [int]"),
  INSTR("text, text, [int], [int]"),
  STARTS_WITH("text, text"),
  ENDS_WITH("text, text"),
  REPLACE("text, text, text"),
  TRANSLATE("text, text, text"),
  SPLIT_PART("text, text, int"),
  REGEXP_LIKE("text, pattern, [flags]"),
  REGEXP_SUBSTR("text, pattern, [flags]"),
  REGEXP_REPLACE("text, pattern, replacement, [flags]");

  private final String parameters;

  SearchFunctions(String parameters) {
    this.parameters = parameters;
  }

  @Override
  public String parameters() {
    return parameters;
  }

  @Override
  public Node bind(CallArguments call) {
    CallArguments fromStart = call.withDefault(2, Constant.of(1));
    return switch (this) {
      case POSITION, CHARINDEX ->
          fromStart.compute(
              Type.INT,
              (in, row, out) ->
                  out.appendLong(position(in[1], in[0], row, Math.max(1, in[2].getLong(row)), 1)));
      case INSTR ->
          fromStart
              .withDefault(3, Constant.of(1))
              .compute(
                  Type.INT,
                  (in, row, out) ->
                      out.appendLong(
                          position(
                              in[0],
                              in[1],
                              row,
                              Texts.atLeast(1, "position", in[2], row),
                              Texts.atLeast(1, "occurrence", in[3], row))));
      case STARTS_WITH, ENDS_WITH ->
          call.compute(
              Type.BOOLEAN,
              (in, row, out) -> out.appendBoolean(hasAtEdge(in, row, this == STARTS_WITH)));
      case REPLACE -> call.compute(Type.TEXT, SearchFunctions::replace);
      case TRANSLATE -> call.compute(Type.TEXT, SearchFunctions::translate);
      case SPLIT_PART -> call.compute(call.get(0).type(), SearchFunctions::splitPart);
      case REGEXP_LIKE -> new RegularExpression(call, 2).test();
      case REGEXP_SUBSTR -> new RegularExpression(call, 2).extract();
      case REGEXP_REPLACE -> new RegularExpression(call, 3).replace();
    };
  }

  private static long position(Column text, Column part, int row, long start, long occurrence) {
    if (start > text.length(row) + 1L) {
      return 0;
    }
    int end = Texts.end(text, row);
    int at =
        Texts.find(text, part, row, Texts.advance(text.bytes(), text.offset(row), end, start - 1));
    for (long seen = 1; seen < occurrence && at >= 0; seen++) {
      at = at == end ? -1 : Texts.find(text, part, row, Texts.advance(text.bytes(), at, end, 1));
    }
    return at < 0 ? 0 : Texts.count(text.bytes(), text.offset(row), at) + 1L;
  }

  private static boolean hasAtEdge(Column[] in, int row, boolean atStart) {
    int length = in[1].length(row);
    int from = atStart ? in[0].offset(row) : Texts.end(in[0], row) - length;
    return length <= in[0].length(row)
        && Arrays.equals(
            in[0].bytes(),
            from,
            from + length,
            in[1].bytes(),
            in[1].offset(row),
            Texts.end(in[1], row));
  }

  /** Where a separator next comes, or -1. An empty one never does. */
  private static int next(Column[] in, int row, int from) {
    return in[1].length(row) == 0 ? -1 : Texts.find(in[0], in[1], row, from);
  }

  private static void replace(Column[] in, int row, ColumnBuilder out) {
    int start = out.bytes().size();
    int from = in[0].offset(row);
    for (int at = next(in, row, from); at >= 0; at = next(in, row, from)) {
      out.bytes().write(in[0].bytes(), from, at - from);
      Texts.write(in[2], row, out);
      Texts.requireRoom(out.bytes().size() - start, in[0].length(row));
      from = at + in[1].length(row);
    }
    out.bytes().write(in[0].bytes(), from, Texts.end(in[0], row) - from);
    out.appendWritten(out.bytes().size() - start);
  }

  private static void translate(Column[] in, int row, ColumnBuilder out) {
    String text = in[0].getString(row);
    String from = in[1].getString(row);
    String to = in[2].getString(row);
    StringBuilder result = new StringBuilder();
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      int found = from.indexOf(text.codePointAt(at));
      if (found < 0) {
        result.appendCodePoint(text.codePointAt(at));
      } else if (from.codePointCount(0, found) < to.codePointCount(0, to.length())) {
        result.appendCodePoint(
            to.codePointAt(to.offsetByCodePoints(0, from.codePointCount(0, found))));
      }
    }
    out.appendString(result.toString());
  }

  private static void splitPart(Column[] in, int row, ColumnBuilder out) {
    long wanted = in[2].getLong(row);
    if (wanted == 0) {
      throw new RowFailure("parts count from 1, or back from -1");
    }
    int from = in[0].offset(row);
    int width = in[1].length(row);
    if (wanted < 0) {
      wanted += 2;
      for (int at = next(in, row, from); at >= 0; at = next(in, row, at + width)) {
        wanted++;
      }
    }
    int to = next(in, row, from);
    for (; wanted > 1 && to >= 0; wanted--) {
      from = to + width;
      to = next(in, row, from);
    }
    Texts.slice(in[0], from, wanted != 1 ? from : to < 0 ? Texts.end(in[0], row) : to, out);
  }
}
