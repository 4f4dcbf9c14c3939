package dev.keyway.run.outline;

import dev.keyway.io.Storage;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.run.entry.Action;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.FilenameUtils;

/**
 * Refuses to let one pass of a loop replace a file that another wrote. A file that was read, moved
 * or handed to a command in between was only scratch, and may be replaced.
 */
public final class LoopOutputs {
  /** The pass that wrote each file, by the file's path. */
  private final Map<String, Loop.Pass> writers = new HashMap<>();

  /** Checks all passes before the first starts, for the names that are known by then. */
  public static void checkAhead(Binding loop, List<Loop.Pass> passes) {
    LoopOutputs outputs = new LoopOutputs();
    for (Loop.Pass pass : passes.size() > 1 ? passes : List.<Loop.Pass>of()) {
      new Walk() {
        @Override
        protected void visit(Entry entry, Binding binding, boolean knowsVariables) {
          if (!Set.of(Entry.Kind.SQL, Entry.Kind.PIPELINE, Entry.Kind.VALUE)
              .contains(entry.kind())) {
            outputs.take(
                binding.canFill(entry.settings()) && !entry.isConditional()
                    ? Action.of(entry, binding.scope()).takes()
                    : List.of("*"));
          }
        }

        @Override
        protected void steps(Binding binding) {
          if (isConditional()) {
            outputs.take(new FileUse(binding).inputs());
          } else {
            outputs.note(binding, pass);
          }
        }
      }.pass(loop.with(pass.variables()));
    }
  }

  /** Notes what a file's steps are about to read and write, in some pass. */
  public void note(Binding binding, Loop.Pass pass) {
    FileUse use = new FileUse(binding);
    take(use.inputs());
    use.replaced()
        .forEach(
            (step, path) -> {
              Loop.Pass earlier = writers.put(path, pass);
              if (earlier != null && !earlier.equals(pass)) {
                throw step.whole()
                    .invalid(
                        "%s writes %s for %s and again for %s, which would replace the earlier rows; put %s in its name, or set mode: append"
                            .formatted(
                                step.subject(),
                                Storage.shorten(path),
                                earlier.label(),
                                pass.label(),
                                pass.file() != null
                                    ? "${file_stem} or ${file_name}"
                                    : "a column of the query"));
              }
            });
  }

  /** Notes that the files that some globs match have been used. */
  public void take(List<String> globs) {
    for (String glob : globs) {
      if (Storage.isGlob(glob)) {
        writers.keySet().removeIf(path -> FilenameUtils.wildcardMatch(path, glob));
      }
      writers.remove(glob);
    }
  }
}
