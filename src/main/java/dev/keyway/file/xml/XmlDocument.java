package dev.keyway.file.xml;

import dev.keyway.file.text.TextFile;
import java.io.Serializable;
import java.util.List;

/**
 * An XML file, and what is read of it.
 *
 * @param isDecoded whether its settings or its byte order mark override its declared encoding
 * @param beside the fields whose values lie outside the records
 */
record XmlDocument(TextFile file, boolean isDecoded, RecordPath records, List<FieldPath> beside)
    implements Serializable {
  String path() {
    return file.path();
  }
}
