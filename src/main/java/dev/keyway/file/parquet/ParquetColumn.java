package dev.keyway.file.parquet;

import static dev.keyway.data.Durations.NANOS_A_SECOND;

import dev.keyway.data.Type;
import java.io.Serializable;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** How one top-level column of a Parquet file stores its values, in old or new annotations. */
record ParquetColumn(SchemaElement element) implements Serializable {
  private static final long MILLIS = 1_000;
  static final long MICROS = 1_000_000;

  String name() {
    return element.name;
  }

  boolean isOptional() {
    return element.repetition_type == FieldRepetitionType.OPTIONAL;
  }

  /**
   * Whether it is one plain value a row: no list, map, struct, interval, half float or newer type.
   */
  boolean isReadable() {
    TimeUnit unit = unit();
    return element.num_children == 0
        && element.type != null
        && element.repetition_type != FieldRepetitionType.REPEATED
        && !is(ConvertedType.INTERVAL)
        && !logical().isSetFLOAT16()
        && (element.logicalType == null || (logical().isSet() && (unit == null || unit.isSet())));
  }

  /** The physical type, for Parquet's own classes. */
  PrimitiveType primitive() {
    String physical = element.type.name();
    PrimitiveTypeName name =
        physical.equals("BYTE_ARRAY")
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(physical);
    return Types.optional(name).length(element.type_length).named(name());
  }

  /** The same for writing, where a decimal's bytes must be ordered as a signed number. */
  PrimitiveType ordered() {
    return logical().isSetDECIMAL()
        ? primitive()
            .withLogicalTypeAnnotation(
                LogicalTypeAnnotation.decimalType(element.scale, element.precision))
        : primitive();
  }

  boolean isUnsigned() {
    return logical().isSetINTEGER()
        ? !logical().getINTEGER().isSigned
        : (is(ConvertedType.UINT_32) || is(ConvertedType.UINT_64));
  }

  /** The type of the stored values; text for a column that is not readable. */
  Type type() {
    LogicalType logical = logical();
    if (!isReadable()
        || logical.isSetSTRING()
        || logical.isSetENUM()
        || logical.isSetJSON()
        || is(ConvertedType.UTF8)
        || is(ConvertedType.ENUM)
        || is(ConvertedType.JSON)) {
      return Type.TEXT;
    }
    if (logical.isSetDECIMAL()) {
      return Type.decimal(logical.getDECIMAL().precision, logical.getDECIMAL().scale);
    }
    if (is(ConvertedType.DECIMAL)) {
      return Type.decimal(element.precision, element.scale);
    }
    if (logical.isSetDATE() || is(ConvertedType.DATE)) {
      return Type.DATE;
    }
    if (logical.isSetTIME() || is(ConvertedType.TIME_MILLIS) || is(ConvertedType.TIME_MICROS)) {
      return Type.TIME;
    }
    if (logical.isSetTIMESTAMP()) {
      return logical.getTIMESTAMP().isAdjustedToUTC ? Type.TIMESTAMPTZ : Type.TIMESTAMP;
    }
    if (is(ConvertedType.TIMESTAMP_MILLIS) || is(ConvertedType.TIMESTAMP_MICROS)) {
      return Type.TIMESTAMPTZ;
    }
    return switch (element.type) {
      case BOOLEAN -> Type.BOOLEAN;
      case INT32 -> Type.INT;
      case INT64 -> isUnsigned() ? Type.decimal(20, 0) : Type.INT;
      case INT96 -> Type.TIMESTAMP;
      case FLOAT, DOUBLE -> Type.DOUBLE;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> logical.isSetUUID() ? Type.UUID : Type.BYTES;
    };
  }

  /** How many units of a time or timestamp make a second. */
  long unitsASecond() {
    TimeUnit unit = unit();
    if (unit == null) {
      return is(ConvertedType.TIME_MILLIS) || is(ConvertedType.TIMESTAMP_MILLIS) ? MILLIS : MICROS;
    }
    return unit.isSetMILLIS() ? MILLIS : unit.isSetMICROS() ? MICROS : NANOS_A_SECOND;
  }

  private @Nullable TimeUnit unit() {
    LogicalType logical = logical();
    return logical.isSetTIME()
        ? logical.getTIME().unit
        : logical.isSetTIMESTAMP() ? logical.getTIMESTAMP().unit : null;
  }

  private boolean is(ConvertedType annotation) {
    return element.converted_type == annotation;
  }

  private LogicalType logical() {
    return element.logicalType == null ? new LogicalType() : element.logicalType;
  }
}
