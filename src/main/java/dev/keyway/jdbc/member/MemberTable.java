package dev.keyway.jdbc.member;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Selection;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.read.KeySearch;
import dev.keyway.jdbc.read.KeyVariants;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.match.MatchRule;
import dev.keyway.match.hash.FirstRows;
import dev.keyway.match.hash.KeyTable;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/**
 * The table behind {@code missing: insert}. Each key is added once, however many runs and retries
 * bring it, with or without a unique index.
 */
public final class MemberTable implements Serializable {
  private static final long serialVersionUID = 1L;

  private final KeySearch search;
  private final List<TableName> locks;
  private final MemberWriter writer;

  /**
   * What became of some keys.
   *
   * @param rows every row of the reference that now has one of them
   * @param added the rows of the input for which this call added a member
   */
  public record Resolved(Batch rows, Batch added) {
    public long inserted() {
      return added.size();
    }
  }

  private MemberTable(KeySearch search, List<TableName> locks, MemberWriter writer) {
    this.search = search;
    this.locks = locks;
    this.writer = writer;
  }

  /** Checks the settings, for a rule whose reference is these columns. Changes nothing. */
  public static MemberTable plan(
      DatabaseSource source, int[] columns, MatchRule rule, MemberSettings settings) {
    KeySearch search = source.search(columns, rule);
    Selection selection = search.selection();
    Table table = selection.table();
    if (table != null) {
      selection
          .database()
          .plan(
              "add members to " + selection.name(),
              session -> {
                session.dialect().requireTransactional(session, table);
                return table;
              });
    }
    if (settings.call() == null) {
      if (table == null) {
        throw KeywayException.invalid(
            "missing: insert cannot insert into a query; give the reference a table, with a where if it needs one, or use insert's call");
      }
      return new MemberTable(
          search, List.of(table.name()), MemberInsert.plan(table, search, settings));
    }
    if (settings.generate() != null) {
      throw KeywayException.invalid(
          "insert has both call and generate; a procedure makes its own keys, so remove one of them");
    }
    MemberCall call =
        MemberCall.plan(
            UserSql.one("call", settings.call(), selection.database().dialect()), search, settings);
    return new MemberTable(
        search,
        table != null ? List.of(table.name()) : find(selection.database(), source.namedTables()),
        call);
  }

  /** Any of a query's tables may be the one that a procedure fills. */
  private static List<TableName> find(Database database, List<String> named) {
    List<TableName> tables = new ArrayList<>();
    try (Session session = database.open()) {
      for (String name : named) {
        Optional.ofNullable(session.dialect().catalog(session).find(name)).ifPresent(tables::add);
      }
    } catch (SQLException e) {
      throw SqlFailures.whilePlanning(database, "find the query's tables", e);
    }
    return tables.isEmpty()
        ? List.of(new TableName("", "", "keyway members"))
        : TableName.inLockOrder(tables);
  }

  /**
   * Under the table's lock: looks for some keys again, adds those that are absent, reads them back
   * and commits. If it fails, it adds none of them.
   *
   * @param firstRows rows of the rule's input, one for each distinct key or spelling, in the order
   *     to add them
   * @param values the same rows' {@link MemberSettings#values}
   * @param adding hears of the rows that get members, before the commit
   */
  public Resolved resolve(Batch firstRows, Batch values, Consumer<Batch> adding) {
    return search
        .selection()
        .database()
        .run(
            "add members to " + search.selection().name(),
            session -> {
              session.dialect().lock(session, locks);
              Resolved resolved =
                  search.rule().isFuzzy()
                      ? resolveSimilar(session, firstRows, values)
                      : resolveEqual(session, firstRows, values);
              if (resolved.added().size() > 0) {
                adding.accept(resolved.added());
              }
              session.commit();
              return resolved;
            });
  }

  private Resolved resolveEqual(Session session, Batch firstRows, Batch values)
      throws SQLException {
    Batch present = find(session, firstRows);
    IntPredicate isAbsent = absent(firstRows, present);
    Batch absent = firstRows.filter(isAbsent);
    BatchBuilder rows = new BatchBuilder(search.rule().reference(), firstRows.size());
    rows.appendAll(present);
    if (absent.size() > 0) {
      add(session, absent, values.filter(isAbsent));
      readBack(session, absent, rows);
      CollationCheck.run(session, search, absent);
    }
    return new Resolved(Batch.of(rows.build().columns()), absent);
  }

  /**
   * Adds a member for each group of new spellings, and looks again until every row has one. New
   * members change what the table teaches, and only the last look shows what a rerun would find.
   */
  private Resolved resolveSimilar(Session session, Batch rows, Batch values) throws SQLException {
    MatchRule rule = search.rule();
    FirstRows distinct = new FirstRows(rule.input());
    distinct.add(rows, rule.inputKeys().encode(rows, Rejects.FAIL));
    Batch keys = distinct.build();
    BitSet added = new BitSet();
    while (true) {
      Batch present = find(session, keys);
      int[] needed = SimilarMembers.needed(rule, rows, present);
      if (needed.length == 0) {
        return new Resolved(present, rows.filter(added::get));
      }
      for (int row : needed) {
        if (added.get(row)) {
          throw hidden(rows, row);
        }
        added.set(row);
      }
      add(session, rows.gather(needed, needed.length), values.gather(needed, needed.length));
    }
  }

  /**
   * Rejects the rows whose members would not fit the table's columns. Asks the database nothing.
   */
  public void screen(Batch rows, Batch values, Rejects rejects) {
    writer.screen(rows, values, rejects);
  }

  private Batch find(Session session, Batch rows) throws SQLException {
    KeyVariants spellings =
        search.readsAll(rows.size())
            ? KeyVariants.none(search.key())
            : KeyVariants.scan(session, search.key(), search.keys(rows));
    return search.find(session, rows, spellings, true);
  }

  /** Which rows of the input have a key that none of these rows of the reference has. */
  private IntPredicate absent(Batch input, Batch reference) {
    if (reference.size() == 0) {
      return row -> true;
    }
    KeyTable present = new KeyTable(reference.size());
    present.add(search.encode(reference));
    int[] numbers = present.find(search.rule().inputKeys().encode(input, Rejects.FAIL));
    return row -> numbers[row] == KeyTable.NONE;
  }

  private void add(Session session, Batch rows, Batch values) throws SQLException {
    try {
      writer.write(session, rows, values);
    } catch (SQLException e) {
      if (!session.dialect().isDuplicateKey(e)) {
        throw e;
      }
      throw KeywayException.failed(
          "a unique index of %s refuses a member that the lookup does not find: %s. If the database holds keys equal that differ in case or accents, set the lookup's ignore to match."
              .formatted(search.selection().name(), SqlFailures.describe(e)),
          e);
    }
  }

  /** Most members are in their usual spelling, which spares a second scan of the keys. */
  private void readBack(Session session, Batch added, BatchBuilder rows) throws SQLException {
    Batch usual = search.find(session, added, KeyVariants.none(search.key()), true);
    rows.appendAll(usual);
    Batch rest = added.filter(absent(added, usual));
    if (rest.size() == 0) {
      return;
    }
    Batch others = find(session, rest);
    rows.appendAll(others);
    Batch hidden = rest.filter(absent(rest, others));
    if (hidden.size() > 0) {
      throw hidden(hidden, 0);
    }
  }

  private KeywayException hidden(Batch rows, int row) {
    Selection selection = search.selection();
    return KeywayException.failed(
        "the new member %s is not among the rows of %s, so every run would add it again, and it was taken back. %s"
            .formatted(
                search.rule().describe(rows, row),
                selection.name(),
                selection.where() != null || selection.query() != null
                    ? "Give it values, in insert, that meet the reference's where."
                    : "Check that the table stores the key as it is given."));
  }
}
