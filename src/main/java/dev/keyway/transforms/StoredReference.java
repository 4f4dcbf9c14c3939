package dev.keyway.transforms;

import dev.keyway.data.Variables;
import dev.keyway.io.Source;
import java.io.Serializable;

/**
 * A file, a table or a query for a {@link Lookup}. Immutable. Chained lookups that share an
 * instance read it once.
 */
public abstract sealed class StoredReference implements Serializable
    permits FileReference, DatabaseReference {
  private static final long serialVersionUID = 1L;

  StoredReference() {}

  /** What messages call it. */
  abstract String name();

  /** Reads its header, or asks its database. */
  abstract Source open(Variables variables);
}
