package dev.keyway.report;

import dev.keyway.engine.Flow;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.plan.PlannedStep;
import dev.keyway.report.FlowLayout.Box;
import dev.keyway.report.FlowLayout.Cell;
import dev.keyway.report.FlowLayout.Edge;
import java.io.File;
import java.util.IntSummaryStatistics;
import java.util.Locale;

/** A pipeline's steps as an SVG drawing, with the row counts on its edges. */
final class FlowDiagram {
  private static final int WIDTH = 184;
  private static final int HEIGHT = 62;
  private static final int LANE_GAP = 92;
  private static final int ROW_GAP = 54;
  private static final int MARGIN = 6;
  private static final int ARROW = 7;
  private static final int BRANCH = 56;
  private static final int LABEL_LETTER = 7;
  private static final int NAME_LETTERS = 21;
  private static final int DETAIL_LETTERS = 28;
  private static final int OUTPUT_LETTERS = 10;

  private final PipelineReport pipeline;
  private final FlowLayout layout;
  private final IntSummaryStatistics lanes;

  private FlowDiagram(PipelineReport pipeline) {
    this.pipeline = pipeline;
    layout = new FlowLayout(pipeline.steps());
    lanes = layout.cells().stream().mapToInt(Cell::lane).summaryStatistics();
  }

  /** Draws a pipeline that has steps. */
  static Markup of(PipelineReport pipeline) {
    return new FlowDiagram(pipeline).draw();
  }

  private Markup draw() {
    int width = left(lanes.getMax()) + WIDTH + MARGIN;
    int height = top(layout.cells().stream().mapToInt(Cell::row).max().orElse(0)) + HEIGHT + MARGIN;
    // A wide one takes the whole page, shrinks while it stays legible, and scrolls beyond that.
    return Markup.of(
        """
        <section class="card diagram" style="flex-basis:%spx">
        <svg viewBox="0 0 %s %s" style="max-width:%spx;min-width:%spx" role="img"
         aria-label="The flow of rows between the steps">
        %s
        %s
        %s
        </svg></section>""",
        width * 9 / 10,
        width,
        height,
        width,
        width * 2 / 3,
        Markup.join(layout.edges().stream().map(this::line)),
        Markup.join(layout.boxes().stream().map(this::box)),
        Markup.join(layout.edges().stream().map(this::label)));
  }

  private int left(int lane) {
    return MARGIN + (lane - lanes.getMin()) * (WIDTH + LANE_GAP);
  }

  private int middle(int lane) {
    return left(lane) + WIDTH / 2;
  }

  private static int top(int row) {
    return MARGIN + row * (HEIGHT + ROW_GAP);
  }

  private Markup box(Box box) {
    StepReport report = box.step();
    PlannedStep step = report.step();
    LookupBuilder.Planned lookup = step.lookup();
    boolean hasFailed = step.name().equals(pipeline.failedStep());
    String name = step.isReference() ? step.name().replaceFirst("^reference ", "") : step.name();
    String detail = step.detail().substring(step.detail().lastIndexOf(File.separatorChar) + 1);
    if (lookup != null) {
      detail = report.matchRate().map(rate -> rate + " matched").orElse("");
    }
    return Markup.of(
        """
        <g class="step %s%s" transform="translate(%s %s)"><title>%s</title>
        <rect width="%s" height="%s" rx="9"/>
        <text class="kind" x="12" y="17">%s</text>
        <text class="aside" x="%s" y="17">%s</text>
        %s%s</g>""",
        step.kind(),
        hasFailed ? " failed" : "",
        left(box.cell().lane()),
        top(box.cell().row()),
        (step.name() + " " + step.detail()).strip(),
        WIDTH,
        HEIGHT,
        step.kind().toUpperCase(Locale.ROOT),
        WIDTH - 12,
        hasFailed ? "FAILED" : lookup == null ? "" : lookup.strategy(),
        text("name", detail.isEmpty() ? 41 : 36, name, NAME_LETTERS),
        text("detail", 52, detail, DETAIL_LETTERS));
  }

  /** A line of a box. One that nearly fills it is fitted to its width, whatever the font. */
  private static Markup text(String style, int y, String text, int letters) {
    return Markup.of(
        "<text class=\"%s\" x=\"12\" y=\"%s\"%s>%s</text>",
        style,
        y,
        text.length() < letters
            ? Markup.NONE
            : Markup.of(" textLength=\"%s\" lengthAdjust=\"spacingAndGlyphs\"", WIDTH - 24),
        Markup.shorten(text, letters));
  }

  private Markup line(Edge edge) {
    Cell from = edge.from().cell();
    Cell to = edge.to().cell();
    Markup path;
    Markup arrow;
    if (from.row() == to.row()) {
      int y = top(to.row()) + HEIGHT / 2;
      path = Markup.of("M%s %sh%s", left(from.lane()) + WIDTH, y, LANE_GAP - ARROW);
      arrow = Markup.of("M%s %sl-8 -4v8z", left(to.lane()), y);
    } else {
      Cell stop = firstStop(edge);
      int x = middle(from.lane()) + Integer.signum(stop.lane() - from.lane()) * BRANCH;
      Markup start = Markup.of("M%s %s%s", x, top(from.row()) + HEIGHT, bend(x, stop));
      path =
          stop.equals(to)
              ? start
              : Markup.of("%sV%s%s", start, top(to.row()) - ROW_GAP, bend(middle(edge.lane()), to));
      arrow = Markup.of("M%s %sl-4 -8h8z", middle(to.lane()), top(to.row()));
    }
    return Markup.of(
        "<g class=\"edge %s\"><path class=\"line\" d=\"%s\"/><path d=\"%s\"/></g>",
        style(edge), path, arrow);
  }

  /** A curve through the gap above a cell, from some place to just short of that cell. */
  private Markup bend(int fromX, Cell to) {
    int end = top(to.row()) - ARROW;
    int x = middle(to.lane());
    return Markup.of(
        "C%s %s %s %s %s %s", fromX, end - ARROW, x, end - ROW_GAP + 2 * ARROW, x, end);
  }

  /** The cell that an edge reaches in the row below its start. */
  private static Cell firstStop(Edge edge) {
    int row = edge.from().cell().row() + 1;
    return row == edge.to().cell().row() ? edge.to().cell() : new Cell(row, edge.lane());
  }

  private Markup label(Edge edge) {
    Cell from = edge.from().cell();
    Cell to = edge.to().cell();
    Cell stop = from.row() == to.row() ? to : firstStop(edge);
    int x = (middle(from.lane()) + middle(stop.lane())) / 2;
    int y = top(stop.row()) - (ROW_GAP + ARROW) / 2;
    if (from.row() == to.row()) {
      x -= ARROW / 2;
      y = top(to.row()) + HEIGHT / 2;
    } else if (!stop.equals(to)) {
      x = middle(stop.lane());
      y = top(stop.row()) + HEIGHT / 2;
    } else {
      x += Integer.signum(to.lane() - from.lane()) * BRANCH / 2;
    }
    StepReport source = edge.from().step();
    long rows = source.rowsTo(edge.output());
    boolean isUnknown = pipeline.isPartial() && source.rowsIn() == 0;
    String output = edge.output().output();
    String text =
        (output.equals(Flow.MAIN) ? "" : Markup.shorten(output, OUTPUT_LETTERS) + " ")
            + (isUnknown ? "?" : Figures.count(rows));
    int width = text.length() * LABEL_LETTER + 14;
    return Markup.of(
        """
        <g class="rows %s" transform="translate(%s %s)"><title>%s to %s</title>
        <rect x="%s" y="-10" width="%s" height="20" rx="10"/><text y="4">%s</text></g>""",
        style(edge), x, y, edge.output(), edge.to().step().step().name(), -width / 2, width, text);
  }

  private static String style(Edge edge) {
    if (edge.isReference()) {
      return "looked-up";
    }
    return edge.output().output().equals(Flow.MAIN) ? "main" : "side";
  }
}
