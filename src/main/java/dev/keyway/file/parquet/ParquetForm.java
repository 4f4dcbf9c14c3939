package dev.keyway.file.parquet;

import static dev.keyway.data.Durations.NANOS_A_SECOND;
import static org.apache.parquet.format.Type.BOOLEAN;
import static org.apache.parquet.format.Type.BYTE_ARRAY;
import static org.apache.parquet.format.Type.DOUBLE;
import static org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import dev.keyway.data.Field;
import dev.keyway.data.Type;
import java.math.BigDecimal;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.UUIDType;

/**
 * Chooses how Parquet stores a column: as the most widely read type that loses nothing, and as text
 * where there is none.
 */
final class ParquetForm {
  private static final int WIDEST_DECIMAL = 38;

  private final Field field;
  private final boolean keepsEachScale;
  private int wholeDigits;
  private int scale;
  private boolean hasNanos;
  private long farthestSecond;

  /**
   * Starts with no values seen.
   *
   * @param keepsEachScale whether 1.5 must not read back as 1.50 beside 2.25
   */
  ParquetForm(Field field, boolean keepsEachScale) {
    this.field = field;
    this.keepsEachScale = keepsEachScale;
  }

  /** Whether {@link #observe} must see every value before {@link #column} is right. */
  boolean dependsOnValues() {
    return switch (field.type().kind()) {
      case TIME, TIMESTAMP, TIMESTAMPTZ -> true;
      case DECIMAL -> field.type().precision() == 0 && !keepsEachScale;
      default -> false;
    };
  }

  void observe(Column values) {
    Type.Kind kind = field.type().kind();
    for (int row = 0; row < values.size(); row++) {
      if (kind == Type.Kind.DECIMAL) {
        BigDecimal value = values.getDecimal(row);
        wholeDigits = Math.max(wholeDigits, value.precision() - value.scale());
        scale = Math.max(scale, value.scale());
      } else if (kind == Type.Kind.TIME) {
        hasNanos |= values.getLong(row) % 1000 != 0;
      } else {
        hasNanos |= values.nanos(row) % 1000 != 0;
        farthestSecond = Math.max(farthestSecond, Math.abs(values.getLong(row)));
      }
    }
  }

  ParquetColumn column() {
    SchemaElement element =
        new SchemaElement(field.name()).setRepetition_type(FieldRepetitionType.OPTIONAL);
    Type type = field.type();
    return new ParquetColumn(
        switch (type.kind()) {
          case TEXT -> text(element);
          case BYTES -> element.setType(BYTE_ARRAY);
          case BOOLEAN -> element.setType(BOOLEAN);
          case INT -> element.setType(INT64);
          case DOUBLE -> element.setType(DOUBLE);
          case UUID -> sixteenBytes(element).setLogicalType(LogicalType.UUID(new UUIDType()));
          case DATE ->
              element
                  .setType(INT32)
                  .setConverted_type(ConvertedType.DATE)
                  .setLogicalType(LogicalType.DATE(new DateType()));
          case TIME ->
              element.setType(INT64).setLogicalType(LogicalType.TIME(new TimeType(false, unit())));
          case TIMESTAMP, TIMESTAMPTZ -> timestamp(element, type.kind() == Type.Kind.TIMESTAMPTZ);
          case DECIMAL ->
              type.precision() > 0
                  ? decimal(element, type.precision(), type.scale())
                  : keepsEachScale
                      ? text(element)
                      : decimal(element, Math.max(WIDEST_DECIMAL, wholeDigits + scale), scale);
        });
  }

  private TimeUnit unit() {
    return hasNanos ? TimeUnit.NANOS(new NanoSeconds()) : TimeUnit.MICROS(new MicroSeconds());
  }

  private SchemaElement timestamp(SchemaElement element, boolean isInstant) {
    if (farthestSecond >= Long.MAX_VALUE / (hasNanos ? NANOS_A_SECOND : ParquetColumn.MICROS)) {
      return text(element);
    }
    element
        .setType(INT64)
        .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(isInstant, unit())));
    return hasNanos ? element : element.setConverted_type(ConvertedType.TIMESTAMP_MICROS);
  }

  private static SchemaElement decimal(SchemaElement element, int precision, int scale) {
    if (precision > WIDEST_DECIMAL) {
      return text(element);
    }
    return (precision <= Decimals.LONG_DIGITS ? element.setType(INT64) : sixteenBytes(element))
        .setConverted_type(ConvertedType.DECIMAL)
        .setPrecision(precision)
        .setScale(scale)
        .setLogicalType(LogicalType.DECIMAL(new DecimalType(scale, precision)));
  }

  private static SchemaElement sixteenBytes(SchemaElement element) {
    return element.setType(FIXED_LEN_BYTE_ARRAY).setType_length(16);
  }

  private static SchemaElement text(SchemaElement element) {
    return element
        .setType(BYTE_ARRAY)
        .setConverted_type(ConvertedType.UTF8)
        .setLogicalType(LogicalType.STRING(new StringType()));
  }
}
