package dev.keyway.jdbc.read;

import dev.keyway.data.Batch;
import dev.keyway.jdbc.Session;
import java.io.Serializable;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The {@code query} strategy: asks a database for the candidates of batches of keys. */
public final class KeyQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  private final KeySearch search;

  /** Fetches candidates. Threads may share it. */
  @FunctionalInterface
  public interface Fetcher {
    /**
     * At least the reference's rows whose keys equal those of some rows by Keyway's rule. No row
     * comes twice, and origins ascend in the database's order.
     *
     * @param input rows of the rule's input, with distinct and readable keys
     */
    Batch fetch(Batch input);
  }

  KeyQuery(KeySearch search) {
    this.search = search;
  }

  /** What a user should know about its cost, or null. */
  public @Nullable String note() {
    String name = search.selection().name();
    if (search.searched().isEmpty()) {
      return "the database cannot search for such keys, so it reads all of "
          + name
          + " for each batch of them";
    }
    if (!search.indexed()) {
      return "no index of "
          + name
          + " starts with a key column, so it reads the table for each batch of keys";
    }
    return search.key().hasText()
        ? "reads the key column of "
            + name
            + " once, for spellings that the database would not hold equal"
        : null;
  }

  /** Starts a run. Spellings that the table gains after the first fetch are not seen. */
  public Fetcher open() {
    return new Fetcher() {
      private final KeyVariants none = KeyVariants.none(search.key());
      private @Nullable KeyVariants scanned;

      @Override
      public Batch fetch(Batch input) {
        return search
            .selection()
            .database()
            .run(
                "read " + search.selection().name(),
                session ->
                    search.find(
                        session,
                        input,
                        search.readsAll(input.size()) ? none : spellings(session),
                        false));
      }

      private synchronized KeyVariants spellings(Session session) throws SQLException {
        if (scanned == null) {
          scanned = KeyVariants.scan(session, search.key(), null);
        }
        return scanned;
      }
    };
  }
}
