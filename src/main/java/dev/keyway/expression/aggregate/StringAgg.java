package dev.keyway.expression.aggregate;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import java.util.HashMap;
import java.util.Map;

/** STRING_AGG. Unlike the other accumulators, it must be given its values in order. */
final class StringAgg implements Accumulator {
  private final String separator;
  private final Map<Integer, ByteBuilder> texts = new HashMap<>();

  StringAgg(String separator) {
    this.separator = separator;
  }

  @Override
  public void reserve(int groupCount) {}

  @Override
  public void add(int[] groups, Column values) {
    for (int row = 0; row < groups.length; row++) {
      ByteBuilder text = texts.get(groups[row]);
      if (text == null) {
        text = new ByteBuilder(values.length(row));
        texts.put(groups[row], text);
      } else {
        text.writeText(separator);
      }
      text.write(values.bytes(), values.offset(row), values.length(row));
    }
  }

  @Override
  public Type resultType() {
    return Type.TEXT;
  }

  @Override
  public Column results(int groupCount) {
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, groupCount);
    for (int group = 0; group < groupCount; group++) {
      out.append(texts.get(group));
    }
    return out.build();
  }

  @Override
  public long byteSize() {
    return texts.values().stream().mapToLong(ByteBuilder::size).sum();
  }
}
