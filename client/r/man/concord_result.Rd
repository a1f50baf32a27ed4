\name{concord_result}
\alias{concord_result}
\alias{print.concord_result}
\alias{plot.concord_result}
\alias{as.data.frame.concord_result}
\title{The Result of a Job}
\description{
  A result is a read-only environment whose parts are reached with \code{$}, and listed by \code{names}. Each part is
  parsed when it is first used. A result needs no file, so \code{\link{saveRDS}} keeps all of it.
}
\usage{
\method{print}{concord_result}(x, ...)
\method{plot}{concord_result}(x, type = NULL, k = x$k, ...)
\method{as.data.frame}{concord_result}(x, ...)
}
\arguments{
  \item{x}{A result.}
  \item{type}{The figure. The default is the first of these that the result has the parts for: \code{"consensus"}, the
    heat map of the matrix; \code{"map"} of the items; \code{"pac"}, \code{"cdf"} and \code{"delta"}, which compare the
    values of k in a study of stability; \code{"tracking"}, the clusters at each k; and \code{"confidence"}.}
  \item{k}{In a study of stability, the k whose consensus is drawn.}
  \item{\dots}{For \code{plot}, a title as \code{main}. The curves and the box plot take other graphical parameters too.}
}
\section{Parts}{
  \describe{
    \item{\code{cluster}, \code{confidence}}{For each item, named by its id. An item without a cluster has \code{NA}.}
    \item{\code{novelty}}{From \code{predict}. Above 1, an item is unlike those of the model.}
    \item{\code{k}, \code{summary}}{The number of clusters, and all the command's figures. \code{summary$structure} is
      \code{"separated"}, \code{"overlapping"} or \code{"none"}, and \code{summary$associations} tests the annotations.}
    \item{\code{notes}}{What the command said of the data and of its choices.}
    \item{\code{labels}}{The ids, clusters and confidences as a data frame.}
    \item{\code{levels}}{Coarser and finer clusterings, one in each column.}
    \item{\code{markers}}{For each cluster, every feature by how well it tells that cluster from the rest.}
    \item{\code{exemplars}, \code{outliers}}{The most typical items of each cluster, and those far from all.}
    \item{\code{map}}{A place in the plane for each item.}
    \item{\code{tree}, \code{matrix}}{An \code{\link[stats]{hclust}}, and the consensus of every pair.}
    \item{\code{k2}, \code{k3} and so on}{From \code{\link{concord_stability}}, that k's \code{cluster},
      \code{confidence}, \code{matrix}, \code{tree} and \code{item_consensus}.}
    \item{\code{report}, \code{model}}{The report's HTML, for \code{\link{writeLines}}, and the model's bytes.}
  }
}
\value{\code{as.data.frame} returns \code{x$labels}. The others return \code{x}, invisibly.}
\examples{
fit <- concord_cluster(faithful)
fit
plot(fit, "confidence")
}
