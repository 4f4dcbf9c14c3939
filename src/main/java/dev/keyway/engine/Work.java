package dev.keyway.engine;

import dev.keyway.data.Schema;
import dev.keyway.engine.exchange.ShuffleBlock;
import dev.keyway.engine.manifest.TaskResult;
import java.io.IOException;
import java.util.List;

/** What one task has to do. */
public interface Work {
  /** The id of the node at which its rows enter. */
  int root();

  /** Sorts failures; see {@code Failure}. */
  long order();

  void run(Context root) throws IOException;

  /** The results of other tasks that came with its rows, and are to go on with its own. */
  default List<TaskResult> earlierResults() {
    return List.of();
  }

  /** Reads a block, to the root's output for its key. */
  record Unpack(int root, int key, Schema schema, ShuffleBlock block) implements Work {
    static String output(int key) {
      return key == 0 ? Flow.MAIN : "key " + key;
    }

    @Override
    public long order() {
      return block.firstOrigin();
    }

    @Override
    public void run(Context context) throws IOException {
      block.forEach(schema, context.output(output(key)));
    }
  }
}
