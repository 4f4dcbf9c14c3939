package dev.keyway.file.xml;

import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Spaces;
import dev.keyway.file.spi.NullValues;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.List;

/**
 * The records of a document, with the values of some fields. One that is absent or empty is NULL.
 *
 * @param isByLine whether records are numbered by the line that they begin on; if several share a
 *     line, they are counted instead
 */
record XmlSplit(
    XmlDocument document,
    Schema schema,
    List<FieldPath> fields,
    boolean trim,
    NullValues nulls,
    boolean isByLine)
    implements Split {
  @Override
  public String place() {
    return document.path() + (isByLine ? ", line" : ", record");
  }

  @Override
  public void read(Receiver receiver) throws IOException {
    BatchBuilder batch = new BatchBuilder(schema);
    long number = 0;
    try (XmlRecords reader = new XmlRecords(document)) {
      for (XmlElement record = reader.next(); record != null; record = reader.next()) {
        number = Math.max(number + 1, isByLine ? record.line() : 0);
        add(record, number, batch, receiver);
        if (batch.isFull()) {
          receiver.accept(batch.build());
        }
      }
    }
    if (batch.size() > 0) {
      receiver.accept(batch.build());
    }
  }

  private void add(XmlElement record, long number, BatchBuilder batch, Receiver receiver) {
    String[] row = new String[fields.size()];
    for (int i = 0; i < row.length; i++) {
      List<String> values = fields.get(i).values(record);
      if (values.size() > 1) {
        receiver.reject(
            document.path(),
            number,
            record.markup(),
            "column \"%s\": %s has %s values in one %s; set records to the element that repeats, or pick one in fields, as in Phone[1]"
                .formatted(
                    schema.name(i),
                    KeywayException.quote(fields.get(i).toString()),
                    values.size(),
                    KeywayException.printable(record.path())));
        return;
      }
      row[i] = values.isEmpty() ? "" : trim ? Spaces.trim(values.get(0).strip()) : values.get(0);
    }
    for (int i = 0; i < row.length; i++) {
      batch.column(i).append(row[i].isEmpty() || nulls.include(row[i]) ? null : row[i]);
    }
    batch.endRow(number);
  }
}
