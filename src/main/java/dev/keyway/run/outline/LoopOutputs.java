package dev.keyway.run.outline;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.run.entry.Action;
import java.io.IOException;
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
  /** The passes in which each file was written, the outermost first, by the file's path. */
  private final Map<String, List<Loop.Pass>> writers = new HashMap<>();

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
            outputs.note(binding, List.of(pass));
          }
        }
      }.pass(loop.with(pass.variables()));
    }
  }

  /** Notes what a file's steps are about to read and write, in some passes, the outermost first. */
  public void note(Binding binding, List<Loop.Pass> passes) {
    FileUse use = new FileUse(binding);
    take(use.inputs());
    use.replaced()
        .forEach(
            (step, path) -> {
              List<Loop.Pass> earlier = writers.put(path, passes);
              if (earlier != null && !earlier.equals(passes)) {
                Loop.Pass pass = firstOther(passes, earlier);
                throw step.whole()
                    .invalid(
                        "%s writes %s for %s and again for %s, which would replace the earlier rows; put %s in its name, or set mode: append"
                            .formatted(
                                step.subject(),
                                Storage.shorten(path),
                                firstOther(earlier, passes).label(),
                                pass.label(),
                                pass.file() != null
                                    ? "${file_stem} or ${file_name}"
                                    : "a column of the query"));
              }
            });
  }

  /** The outermost of some passes that is not among others, or else the innermost. */
  private static Loop.Pass firstOther(List<Loop.Pass> passes, List<Loop.Pass> others) {
    return passes.stream()
        .filter(pass -> !others.contains(pass))
        .findFirst()
        .orElse(passes.get(passes.size() - 1));
  }

  /** The files that a pass of the outermost loop leaves: its label, by their paths. */
  public Map<String, Value> leftBy(Loop.Pass pass) {
    Map<String, Value> labels = new HashMap<>();
    writers.forEach(
        (path, passes) -> {
          if (passes.get(0).equals(pass)) {
            labels.put(path, Value.text(Secret.redact(pass.label())));
          }
        });
    return labels;
  }

  /** Starts with the files {@linkplain #leftBy left by} an earlier run, if they are still there. */
  public static LoopOutputs resumed(List<Map<String, Value>> left) {
    LoopOutputs outputs = new LoopOutputs();
    for (Map<String, Value> labels : left) {
      labels.forEach(
          (path, label) -> {
            if (exists(path)) {
              outputs.writers.put(
                  path, List.of(new Loop.Pass("", String.valueOf(label.asText()), Map.of(), null)));
            }
          });
    }
    return outputs;
  }

  private static boolean exists(String path) {
    try {
      return Storage.exists(path);
    } catch (IOException e) {
      throw KeywayException.failed(Storage.cannotRead(path, e), e);
    }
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
