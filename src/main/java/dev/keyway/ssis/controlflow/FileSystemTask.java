package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.controlflow.ConvertedTask.Action;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.Parameters;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts a File System task into a file entry. */
record FileSystemTask(TaskScope scope) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");

  /**
   * @param closing the file loop whose pass the task ends, if it does
   */
  List<Action> convert(@Nullable PipelineDraft closing) {
    String operation = scope.task().data().get("TaskOperationType");
    return switch (operation) {
      case "", "CopyFile" -> List.of(transfer("copy", path("Source"), path("Destination")));
      case "RenameFile" -> {
        String name = path("Destination");
        if (!name.matches("(?s).*(\\.\\p{Alpha}\\w*|})")) {
          throw new Unsupported("its new name has no ending, so Keyway would take it for a folder");
        }
        yield List.of(transfer("move", path("Source"), name));
      }
      case "MoveFile" -> move(closing);
      case "DeleteFile" -> List.of(Action.of(scope.remarks(), "delete", path("Source")));
      case "DeleteDirectory", "DeleteDirectoryContent" -> {
        scope
            .remarks()
            .note(
                "Deleting a folder or its content deletes the files, and leaves the folders empty.");
        yield List.of(Action.of(scope.remarks(), "delete", folder(path("Source")) + "**"));
      }
      case "CreateDirectory" -> {
        scope
            .owner()
            .remarks()
            .note("No entry creates a folder: one is made when a file is written or moved to it.");
        yield List.of();
      }
      default -> throw new Unsupported("Keyway has no entry for the operation " + quote(operation));
    };
  }

  /** A loop's own file is moved by {@code move_to}, which sees to it that each is loaded once. */
  private List<Action> move(@Nullable PipelineDraft closing) {
    String source = path("Source");
    String folder = path("Destination");
    Parameters parameters = scope.owner().parameters();
    boolean isFixed =
        PLACEHOLDER
                .matcher(folder)
                .results()
                .map(found -> found.group(1))
                .allMatch(
                    name ->
                        parameters.declarations().containsKey(name) && !parameters.isComputed(name))
            && scope.remarks().parameters().stream().noneMatch(parameters::isComputed);
    if (closing == null || !source.equals("${file}") || !isFixed) {
      return List.of(transfer("move", source, folder(folder)));
    }
    if (overwrites()) {
      scope
          .remarks()
          .note(
              "A loop stops at a file whose name is already in move_to; SSIS loaded it, and replaced the other.");
    }
    closing.forEach.put("move_to", folder);
    closing.scope.remarks().addAll(scope.remarks());
    return List.of();
  }

  private Action transfer(String verb, String source, String target) {
    Action entry = Action.of(scope.remarks(), verb, source).with("to", target);
    return overwrites() ? entry.with("overwrite", true) : entry;
  }

  private boolean overwrites() {
    return scope.task().data().flag("TaskOverwriteDestFile");
  }

  private static String folder(String path) {
    return path.endsWith("/") ? path : path + "/";
  }

  private String path(String end) {
    Xml data = scope.task().data();
    String reference = data.get("Task" + end + "Path");
    return data.flag("TaskIs" + end + "Variable")
        ? Template.path(end, new SsisSyntax.VariableReference(reference), scope)
        : scope.owner().manager(reference).path(scope);
  }
}
