package dev.tenon.jobs.plan;

import dev.tenon.schemas.TableSchema;
import java.util.List;

/**
 * How one table is made.
 *
 * @param notes a few lines: what makes it, and what bounds the state
 */
public record TablePlan(String name, TableSchema schema, List<String> notes) {}
