"""An arcade game with a world in it: the arrows move a red box, and a click leaves a blue one."""

import arcade
import arcade.gui
import replay_game

from carom import RenderSystem, Stage, Transform


class GameView(arcade.View):
    def __init__(self):
        super().__init__(background_color=(0, 0, 0))
        self.stage = Stage(replay_game.build)
        self.stage.world.system(RenderSystem).background = "transparent"
        # The top right quarter of the window.
        self.inset = arcade.Camera2D(viewport=arcade.LBWH(200, 200, 200, 200), position=(0, 0))
        self.ui = arcade.gui.UIManager()
        self.button = self.ui.add(arcade.gui.UIFlatButton(x=0, y=0, width=90, height=40, text="Up"))
        self.button.on_click = self.lift

    def lift(self, event):
        self.stage.world.get(replay_game.BOX, Transform).y += 2

    def on_show_view(self):
        self.stage.enable()
        self.ui.enable()

    def on_hide_view(self):
        self.ui.disable()
        self.stage.disable()

    def on_key_press(self, symbol, modifiers):
        if symbol == arcade.key.ESCAPE:
            self.window.close()

    def on_update(self, delta_time):
        self.stage.update(delta_time)

    def on_draw(self):
        self.clear()
        arcade.draw_lbwh_rectangle_filled(0, 190, 400, 20, (0, 255, 0))  # behind the world
        with self.inset.activate():
            self.stage.draw()
            arcade.draw_lbwh_rectangle_filled(60, 60, 20, 20, (255, 255, 255, 128))
        with self.stage.arcade_camera().activate():
            arcade.draw_lbwh_rectangle_filled(-4, 3, 1, 1, (255, 255, 0))
        self.ui.draw()


if __name__ == "__main__":
    arcade.Window(400, 400, "carom", antialiasing=False).run(GameView())
