from .bullet_world import Bullet
from .mujoco_world import Mujoco

CHOSEN = {"bullet": Bullet(1, 40, 0.3, 0.9), "mujoco": Mujoco(1, impratio=100)}
