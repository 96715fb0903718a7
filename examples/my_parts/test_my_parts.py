from my_parts.embedder import MeanColours
from my_parts.loss import SoftMaxMil

from facenamer.contracts.extraction import check_embedder
from facenamer.contracts.naming import check_loss


def test_the_loss_keeps_to_its_protocol():
    check_loss(SoftMaxMil)


def test_the_embedder_keeps_to_its_protocol():
    check_embedder(MeanColours())
