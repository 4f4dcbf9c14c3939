package dev.keyway.report;

import static java.util.Objects.requireNonNull;

import dev.keyway.engine.Flow;
import dev.keyway.pipeline.Link;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Places a pipeline's steps on a grid. Rows flow downwards, side outputs branch to the right, and a
 * reference stands to the left of each lookup that uses it. No two boxes share a cell, and no edge
 * passes through a box.
 */
final class FlowLayout {
  private final Map<String, StepReport> references = new HashMap<>();
  private final Map<String, Box> placed = new HashMap<>();
  private final Set<Cell> taken = new HashSet<>();
  private final List<Box> boxes = new ArrayList<>();
  private final List<Edge> edges = new ArrayList<>();

  record Cell(int row, int lane) {}

  record Box(StepReport step, Cell cell) {}

  /**
   * The way from an output to a step that reads it.
   *
   * @param lane where it runs through the rows between them
   * @param isReference whether its rows are looked up in, not passed on
   */
  record Edge(Box from, Link output, int lane, Box to, boolean isReference) {}

  /** Lays out steps that each come after their inputs. */
  FlowLayout(List<StepReport> steps) {
    for (StepReport step : steps) {
      if (step.step().isReference()) {
        references.put(step.step().name(), step);
      } else {
        place(step);
      }
    }
  }

  List<Box> boxes() {
    return boxes;
  }

  List<Edge> edges() {
    return edges;
  }

  /** The cells that boxes and edges use. Lanes may be negative. */
  Set<Cell> cells() {
    return taken;
  }

  private void place(StepReport step) {
    List<Link> links = step.step().inputs();
    List<Link> inputs = links.stream().filter(link -> placed.containsKey(link.step())).toList();
    boolean hasReference = inputs.size() < links.size();
    int row = inputs.stream().mapToInt(link -> source(link).cell().row() + 1).max().orElse(0);
    if (inputs.stream().map(Link::step).distinct().count() < inputs.size()) {
      // Edges from one step need a row in which to run side by side.
      row++;
    }
    int lane =
        inputs.isEmpty()
            ? taken.stream().mapToInt(cell -> cell.lane() + 1).max().orElse(0)
            : naturalLane(inputs.get(0));
    if (hasReference && !inputs.get(0).output().equals(Flow.MAIN)) {
      // Its reference must not stand where the main rows go on.
      lane++;
    }
    while (!isFree(row, row + 1, lane) || (hasReference && !isFree(row, row + 1, lane - 1))) {
      lane++;
    }
    Box box = add(step, new Cell(row, lane));
    placed.put(step.step().name(), box);
    for (int i = 0; i < inputs.size(); i++) {
      connect(inputs.get(i), box, i > 0 && step.step().lookup() != null);
    }
    if (hasReference) {
      Link link = links.get(links.size() - 1);
      Box reference = add(requireNonNull(references.get(link.step())), new Cell(row, lane - 1));
      edges.add(new Edge(reference, link, lane, box, true));
    }
  }

  private void connect(Link input, Box to, boolean isReference) {
    Box from = source(input);
    int first = from.cell().row() + 1;
    int lane = naturalLane(input);
    // Tries the lanes outwards: one to the right, one to the left, two to the right, and so on.
    for (int step = 1; !isFree(first, to.cell().row(), lane); step++) {
      lane += step % 2 == 1 ? step : -step;
    }
    for (int row = first; row < to.cell().row(); row++) {
      taken.add(new Cell(row, lane));
    }
    edges.add(new Edge(from, input, lane, to, isReference));
  }

  private Box add(StepReport step, Cell cell) {
    Box box = new Box(step, cell);
    taken.add(cell);
    boxes.add(box);
    return box;
  }

  private Box source(Link link) {
    return requireNonNull(placed.get(link.step()));
  }

  private int naturalLane(Link link) {
    return source(link).cell().lane() + (link.output().equals(Flow.MAIN) ? 0 : 1);
  }

  private boolean isFree(int fromRow, int toRow, int lane) {
    return IntStream.range(fromRow, toRow).noneMatch(row -> taken.contains(new Cell(row, lane)));
  }
}
