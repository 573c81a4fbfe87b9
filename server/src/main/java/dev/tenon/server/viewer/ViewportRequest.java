package dev.tenon.server.viewer;

import static dev.tenon.server.viewer.ViewerRequest.need;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.server.table.ColumnFilter;
import dev.tenon.server.table.OpenTables;
import dev.tenon.server.table.RowQuery;
import dev.tenon.server.table.ServedTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** What a viewport is to show, checked against its table. */
record ViewportRequest(
    long tag, ServedTable table, RowQuery query, List<Integer> columns, int first, int count) {
  private static final int USUAL_ROWS = 50;

  /** A filter that cannot be read, with its column for the page to mark. */
  static final class BadFilter extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final String column;

    BadFilter(String column, UserException cause) {
      super(cause.getMessage(), cause);
      this.column = column;
    }
  }

  static ViewportRequest of(ViewerRequest request, OpenTables tables) {
    ServedTable table = tables.served(need("table", request.table()));
    TableSchema schema = table.schema();
    List<String> names = requireNonNullElse(request.columns(), schema.names());
    ViewerLimits.check(names.size(), ViewerLimits.VIEWPORT_COLUMNS, "columns in a viewport");
    if (request.first() < 0) {
      throw new UserException("\"first\" counts from 0, and cannot be " + request.first());
    }
    return new ViewportRequest(
        request.tag(),
        table,
        new RowQuery(
            sort(schema, requireNonNullElse(request.sort(), List.of())),
            filters(schema, requireNonNullElse(request.filter(), Map.of()))),
        names.stream().map(name -> schema.position(need("columns", name), "show")).toList(),
        request.first(),
        ViewerLimits.check(
            requireNonNullElse(request.count(), USUAL_ROWS),
            ViewerLimits.VIEWPORT_ROWS,
            "rows in a viewport"));
  }

  private static List<RowQuery.Sort> sort(TableSchema schema, List<ViewerRequest.SortBy> sort) {
    ViewerLimits.check(sort.size(), ViewerLimits.SORT_COLUMNS, "columns in a sort");
    return sort.stream()
        .map(
            by ->
                new RowQuery.Sort(
                    schema.position(need("column", need("sort", by).column()), "sort by"),
                    by.descending()))
        .toList();
  }

  private static List<ColumnFilter> filters(TableSchema schema, Map<String, String> typed) {
    List<ColumnFilter> filters = new ArrayList<>();
    typed.forEach(
        (name, text) -> {
          int column = schema.position(name, "filter by");
          try {
            ViewerLimits.check(
                need(name, text).length(), ViewerLimits.FILTER_CHARS, "characters in a filter");
            filters.add(ColumnFilter.parse(schema, column, text));
          } catch (UserException e) {
            throw new BadFilter(name, e);
          }
        });
    filters.removeIf(filter -> filter.any().isEmpty());
    filters.sort(Comparator.comparingInt(ColumnFilter::column));
    return filters;
  }
}
