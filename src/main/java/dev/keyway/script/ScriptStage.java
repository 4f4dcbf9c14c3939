package dev.keyway.script;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import java.lang.reflect.Constructor;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row to a script. Whatever it throws makes that row a bad one.
 *
 * @param added the positions in the output that the script adds or replaces
 */
public record ScriptStage(CompiledScript script, Schema input, Schema output, int[] added)
    implements Stage {
  @Override
  public Operator open(Context context) {
    RowScript instance = instantiate(context);
    ScriptRow current = new ScriptRow(input, output, added);
    BatchBuilder rows = new BatchBuilder(output);
    Consumer<Batch> main = context.output(Flow.MAIN);
    return batch -> {
      RowErrors errors = context.errors(batch);
      for (int row = 0; row < batch.size(); row++) {
        current.moveTo(batch, row);
        String problem = call(instance, current);
        if (problem != null) {
          errors.reject(row, problem);
          continue;
        }
        for (int number = 0; number < current.emitted(); number++) {
          current.appendEmitted(number, rows);
          if (rows.isFull()) {
            main.accept(rows.build());
          }
        }
      }
      errors.redirect();
      main.accept(rows.build());
    };
  }

  /** The classes are loaded once in each JVM, so that its tasks share their compiled code. */
  private RowScript instantiate(Context context) {
    Constructor<?> constructor =
        context.shared("script " + context.step().name(), Constructor.class, script::load);
    try {
      return (RowScript) constructor.newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw KeywayException.failed(script.describe(Objects.requireNonNullElse(e.getCause(), e)), e);
    }
  }

  /** Returns why the row is bad, or null. */
  private @Nullable String call(RowScript instance, ScriptRow row) {
    try {
      instance.process(row);
      return null;
    } catch (ScriptRow.Misuse e) {
      throw KeywayException.invalid(script.describe(e), e);
    } catch (LinkageError e) {
      throw KeywayException.failed(script.describe(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KeywayException.failed(script.describe(e), e);
    } catch (Exception | AssertionError | StackOverflowError e) {
      return script.describe(e);
    }
  }
}
