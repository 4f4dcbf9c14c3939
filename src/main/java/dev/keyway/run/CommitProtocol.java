package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Variables;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Script;
import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.run.state.Intent;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The last part of a publication: it runs statements in the open transactions, notes in the journal
 * what is about to become visible, commits, and renames. Closing it rolls back what is not
 * committed.
 */
final class CommitProtocol implements AutoCloseable {
  private final String title;
  private final Cancellation cancellation;
  private final Intent intent;
  private final Runnable keepDrafts;
  private final Map<String, OpenTransaction> transactions = new LinkedHashMap<>();
  private final List<ReadyFile> files = new ArrayList<>();

  /** The databases, by id, in which a statement other than SELECT has run. */
  private final Set<String> changed = new HashSet<>();

  private boolean mayHavePublished;

  /**
   * A transaction whose writes are applied.
   *
   * @param tables what messages call its writes
   * @param blame names the step, if any, to which a failed commit belongs
   */
  record OpenTransaction(
      Database database,
      Transaction transaction,
      List<String> tables,
      UnaryOperator<KeywayException> blame) {}

  /**
   * An output file that is complete under its draft's name.
   *
   * @param keep leaves the draft for the next run to publish
   */
  record ReadyFile(String path, Path draft, Runnable rename, Runnable keep) {}

  /** Takes what keeps drafts from being swept away after a kill, once the journal names them. */
  CommitProtocol(String title, Cancellation cancellation, Intent intent, Runnable keepDrafts) {
    this.title = title;
    this.cancellation = cancellation;
    this.intent = intent;
    this.keepDrafts = keepDrafts;
  }

  /** Commits a SQL entry, and returns the variables with the one that it sets. */
  static Variables commitAlone(
      String title, Script script, Variables variables, Cancellation cancellation, Intent intent) {
    Database database = script.database();
    try (CommitProtocol protocol = new CommitProtocol(title, cancellation, intent, () -> {})) {
      Transaction transaction;
      try {
        transaction = Transaction.begin(database, List.of(), List.of(database), new Reservation());
      } catch (KeywayException e) {
        throw e.in(script.place());
      }
      protocol.add(
          new OpenTransaction(
              database, transaction, List.of(), failure -> failure.in(script.place())));
      Variables current = protocol.run(List.of(script), variables);
      protocol.commit(current);
      return current;
    }
  }

  void add(OpenTransaction open) {
    transactions.put(open.database().id(), open);
  }

  void add(ReadyFile file) {
    files.add(file);
  }

  /** Runs statements, each in its database's transaction, and adds the variables that they set. */
  Variables run(List<Script> scripts, Variables variables) {
    if (scripts.stream().anyMatch(Script::commits)) {
      announce(variables, List.copyOf(transactions.values()), open -> false);
    }
    Variables current = variables;
    for (Script script : scripts) {
      OpenTransaction open = requireNonNull(transactions.get(script.database().id()));
      try {
        current = open.transaction().run(script, current);
      } finally {
        mayHavePublished |= open.transaction().hasPublished();
      }
      if (!script.isQuery()) {
        changed.add(script.database().id());
      }
      // No later failure or Ctrl-C takes back what a statement has committed.
      if (open.transaction().hasPublished()) {
        notePublished(open);
      }
    }
    return current;
  }

  /** Makes everything visible. Takes the variables that the journal keeps. */
  void commit(Variables variables) {
    List<OpenTransaction> changing = transactions.values().stream().filter(this::changes).toList();
    if (!changing.isEmpty() || !files.isEmpty()) {
      announce(variables, changing, open -> !open.transaction().hasPublished());
    }
    cancellation.committing(
        () -> {
          for (OpenTransaction open : transactions.values()) {
            commit(open);
            if (changing.contains(open)) {
              notePublished(open);
              intent.committed(changing.indexOf(open));
            }
          }
          for (ReadyFile file : files) {
            file.rename().run();
            mayHavePublished = true;
            cancellation.published(file.path());
          }
        });
    intent.done();
  }

  /** A SELECT publishes nothing, unless the database says that it wrote, as a function may. */
  private boolean changes(OpenTransaction open) {
    return !open.tables().isEmpty()
        || changed.contains(open.database().id())
        || !id(open).isEmpty();
  }

  private static String id(OpenTransaction open) {
    try {
      return open.transaction().id();
    } catch (KeywayException e) {
      throw open.blame().apply(e);
    }
  }

  /** Takes a test of whether a transaction is still whole, so that its id tells its outcome. */
  private void announce(
      Variables variables, List<OpenTransaction> changing, Predicate<OpenTransaction> isWhole) {
    if (intent.isKept()) {
      Map<String, Path> drafts = new LinkedHashMap<>();
      files.forEach(file -> drafts.put(file.path(), file.draft()));
      intent.announce(
          variables,
          changing.stream()
              .map(
                  open -> new Intent.Pending(open.database(), isWhole.test(open) ? id(open) : null))
              .toList(),
          drafts);
      if (!files.isEmpty()) {
        keepDrafts.run();
      }
    }
  }

  private void commit(OpenTransaction open) {
    boolean before = mayHavePublished;
    mayHavePublished = true;
    try {
      open.transaction().commit();
      mayHavePublished = before;
    } catch (KeywayException e) {
      mayHavePublished = before || e.kind() == KeywayException.Kind.PUBLISHED;
      throw open.blame().apply(e);
    }
  }

  private void notePublished(OpenTransaction open) {
    mayHavePublished = true;
    cancellation.published(
        "%s on connection %s (%s)"
            .formatted(
                open.tables().isEmpty() ? "the statements" : String.join(", ", open.tables()),
                open.database().name(),
                title));
  }

  @Override
  public void close() {
    transactions.values().forEach(open -> open.transaction().close());
    if (!mayHavePublished) {
      intent.withdraw();
    } else if (intent.isKept()) {
      files.stream()
          .filter(file -> Storage.isLocal(file.path()))
          .forEach(file -> file.keep().run());
    }
  }
}
