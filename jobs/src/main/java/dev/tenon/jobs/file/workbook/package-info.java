/** Excel workbooks. A sheet is read as the text of its cells, and typed as a text file is. */
@NullMarked
package dev.tenon.jobs.file.workbook;

import org.jspecify.annotations.NullMarked;
