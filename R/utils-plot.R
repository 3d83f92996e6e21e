# What all pictures share.

# From Okabe and Ito's palette, with a darker blue so that the picture also reads in grey.
role_colours <- c(
  train = "#56B4E9",
  test = "#003F66",
  purged = "#E69F00",
  embargoed = "#CC79A7",
  unused = "#E5E5E5",
  leaking = "#D55E00"
)

most_drawn <- 500

band_height <- function(count) if (count > 60) 1 else 0.8

# What the pictures of folds and of audits share.
fold_axis <- function(ids, n_folds, notes = NULL) {
  named <- evenly_spaced(length(ids), if (length(ids) > 30) 12 else 30)
  list(
    ggplot2::scale_y_reverse(
      NULL,
      breaks = named,
      labels = paste0(shorten(ids[named]), if (!is.null(notes)) paste0("\n", notes[named])),
      expand = c(0.01, 0)
    ),
    ggplot2::scale_fill_manual(NULL, values = role_colours),
    ggplot2::labs(
      caption = if (n_folds > length(ids)) {
        paste(length(ids), "of", count_of(n_folds, "fold"))
      }
    ),
    plot_theme(),
    ggplot2::guides(fill = ggplot2::guide_legend(nrow = 1)),
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
  )
}

plot_theme <- function() {
  ggplot2::theme_minimal() +
    ggplot2::theme(
      legend.position = "bottom",
      panel.grid.minor = ggplot2::element_blank(),
      plot.title.position = "plot",
      plot.margin = ggplot2::margin(6, 16, 6, 6)
    )
}
